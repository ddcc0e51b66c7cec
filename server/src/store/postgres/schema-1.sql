-- Ids and names are bytea, since they can hold NUL and must sort by their bytes. JSON is text, which keeps \u0000.
-- Times are milliseconds since 1970. Every column but the JSON is a copy, for finding rows.

CREATE TABLE ask_user_sessions (
    id bytea PRIMARY KEY,
    updated_at bigint NOT NULL DEFAULT 0,
    is_waiting boolean NOT NULL DEFAULT false,
    has_feedback boolean NOT NULL DEFAULT false,
    agent bytea,
    owner bytea,
    json text NOT NULL
);
CREATE INDEX ON ask_user_sessions (updated_at, id);

CREATE TABLE ask_user_events (
    session_id bytea REFERENCES ask_user_sessions ON DELETE CASCADE,
    seq bigint,
    json text NOT NULL,
    PRIMARY KEY (session_id, seq)
);

CREATE TABLE ask_user_questions (
    id bytea PRIMARY KEY,
    session_id bytea NOT NULL REFERENCES ask_user_sessions ON DELETE CASCADE,
    created_at bigint NOT NULL,
    status text NOT NULL,
    is_delivered boolean NOT NULL,
    fingerprint bytea NOT NULL,
    agent bytea,
    owner bytea,
    json text NOT NULL
);
CREATE UNIQUE INDEX ask_user_one_pending ON ask_user_questions (session_id) WHERE status = 'ready';
CREATE INDEX ON ask_user_questions (created_at, id);
CREATE INDEX ON ask_user_questions (created_at, id) WHERE status = 'ready';
CREATE INDEX ON ask_user_questions (created_at, id) WHERE NOT is_delivered;
CREATE INDEX ON ask_user_questions (session_id, created_at, id);
CREATE INDEX ON ask_user_questions (session_id, created_at, id) WHERE NOT is_delivered;

CREATE TABLE ask_user_records (
    kind text,
    key text,
    value bytea NOT NULL,
    PRIMARY KEY (kind, key)
);
