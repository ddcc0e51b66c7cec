-- Writes the appends of several sessions, and returns the ids of those that it wrote. Each
-- parameter but the last is one column of the new rows.
--
-- An append is left out, whole, if its session has changed since it was read or is locked.

WITH written AS (
    INSERT INTO ask_user_sessions AS stored
        (id, updated_at, is_waiting, has_feedback, agent, owner, json)
    SELECT id, updated_at, is_waiting, has_feedback, agent, owner, json
    -- The SELECT hides the list's length from the planner, which would otherwise plan each time.
    FROM unnest((SELECT $1::bytea[]), $2::bigint[], $3::boolean[], $4::boolean[], $5::bytea[],
                $6::bytea[], $7::text[], $8::text[])
        AS new (id, updated_at, is_waiting, has_feedback, agent, owner, json, json_before)
    WHERE json_before IS NULL OR json_before = (
        SELECT json FROM ask_user_sessions WHERE id = new.id FOR NO KEY UPDATE SKIP LOCKED
    )
    ON CONFLICT (id) DO UPDATE
    SET updated_at = excluded.updated_at, is_waiting = excluded.is_waiting,
        has_feedback = excluded.has_feedback, agent = excluded.agent, owner = excluded.owner,
        json = excluded.json
    -- Leaves out a session that was read as missing, and has been created since. A session's JSON
    -- holds its id, so it can equal no other session's.
    WHERE stored.json = ANY($8)
    RETURNING id
), events AS (
    INSERT INTO ask_user_events (session_id, seq, json)
    SELECT * FROM unnest($9::bytea[], $10::bigint[], $11::text[]) AS new (session_id, seq, json)
    WHERE session_id = ANY(ARRAY(SELECT id FROM written))
), questions AS (
    INSERT INTO ask_user_questions AS stored
        (id, session_id, created_at, status, is_delivered, fingerprint, agent, owner, json,
         addressees, approvers, excepted)
    SELECT id, session_id, created_at, status, is_delivered, fingerprint, agent, owner, json,
        string_to_array(addressees, ',')::bytea[], approvers, string_to_array(excepted, ',')::bytea[]
    FROM unnest($12::bytea[], $13::bytea[], $14::bigint[], $15::text[], $16::boolean[], $17::bytea[],
                $18::bytea[], $19::bytea[], $20::text[], $21::text[], $22::bytea[], $23::text[])
        WITH ORDINALITY
        AS new (id, session_id, created_at, status, is_delivered, fingerprint, agent, owner, json,
                addressees, approvers, excepted, place)
    WHERE session_id = ANY(ARRAY(SELECT id FROM written))
    ORDER BY place
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, is_delivered = excluded.is_delivered,
        addressees = excluded.addressees, excepted = excluded.excepted,
        -- If another session has taken the id since the read, this NULL fails the whole statement.
        json = CASE WHEN stored.session_id = excluded.session_id THEN excluded.json END
), hints AS (
    -- PostgreSQL sends them at the commit.
    SELECT pg_notify($26, hint)
    FROM unnest($24::bytea[], $25::text[]) WITH ORDINALITY AS new (session_id, hint, place)
    WHERE session_id = ANY(ARRAY(SELECT id FROM written))
    ORDER BY place
)
-- A SELECT in a WITH runs only if its rows are used, so they are counted.
SELECT id, (SELECT count(*) FROM hints) FROM written
