//! Adds the sessions of a workspace's own store to the user's inbox, as those of its project.
//!
//! A session with a pending question is left for later, so that no question can be answered in two
//! places. A session that is deleted from the inbox does not come back.

use std::collections::{HashMap, HashSet};

use ask_user_shared::{ApiError, Asker, CancelReason, ErrorCode, Outcome};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::Imported;
use crate::core::records::{self, Json, Kind, Lifetime};
use crate::core::{ApiResult, Caller, Core};
use crate::store::{
    AskUserStore, Event, EventBody, Identity, NewEvent, Session, SessionId, SessionQuery,
    StoreError, StoreResult,
};
use crate::util::clock;

/// Marks a version of a workspace's store as imported, or holds the id that one of its sessions
/// has in the inbox.
pub(super) const MARK: Kind<String> = Kind::new("history-import", Lifetime::UntilRemoved);

/// Under a session's key, the number of the last event that came from a workspace's store.
pub(super) const LAST_IMPORTED: Kind<LastImported> =
    Kind::new("last-imported", Lifetime::WithOwnerInKey);

#[derive(Serialize, Deserialize)]
pub(super) struct LastImported(u64);

impl Json for LastImported {}

/// The kinds of record that go with a question: a review's texts, an answer's files, and the mark
/// that several calls wait for it. Tokens, sign-ins and all others stay behind.
const QUESTION_RECORDS: [&str; 4] = ["review", "file-info", "file", "joined"];

/// Appends to different sessions run together, so that they can share a sync.
const MAX_CONCURRENT_SESSIONS: usize = 8;

fn version_key(project: &str, version: &str) -> String {
    records::key(&format!("version {project} {version}"))
}

pub(crate) async fn has_version(core: &Core, project: &str, version: &str) -> StoreResult<bool> {
    let mark = core
        .records
        .get(&MARK, &version_key(project, version))
        .await?;
    Ok(mark.is_some())
}

/// How many of the session's events came from a workspace's store. An agent can write there, so
/// those are no proof of what a person said.
pub(crate) async fn imported_events(caller: &Caller, id: &SessionId) -> StoreResult<u64> {
    let last = caller
        .records()
        .get(&LAST_IMPORTED, &records::key(id.as_str()))
        .await?;
    Ok(last.map_or(0, |LastImported(seq)| seq))
}

/// `ID@PROJECT`: the name of a project's session if `id` itself is taken.
pub(crate) fn qualified_session(id: &SessionId, project: &str) -> SessionId {
    // A long id leaves no room for the project's name, so its hash stands in.
    let shortened = |_| format!("{}@{project}", records::key(id.as_str())).parse();
    let qualified = format!("{id}@{project}").parse().or_else(shortened);
    qualified.unwrap_or_else(|_| id.clone())
}

/// Acts as the project's agent.
pub(crate) fn project_caller(core: &Core, project: &str) -> Caller {
    let identity = Identity::agent(project.to_owned(), None);
    core.caller(identity, core.tasks.stopping.clone())
}

/// Whether the session is somebody else's, or was until it was deleted.
pub(crate) async fn is_foreign(caller: &Caller, id: &SessionId) -> ApiResult<bool> {
    let checked = match caller.session(id).await {
        Ok(None) => caller.party_for_new_session(id).await.map(drop),
        found => found.map(drop),
    };
    match checked {
        Ok(()) => Ok(false),
        Err(error) if error.code == ErrorCode::Unauthorized => Ok(true),
        Err(error) => Err(error),
    }
}

/// Adds what the inbox lacks. After a failure, running it again goes on from there.
pub(crate) async fn import(
    core: &Core,
    source: &dyn AskUserStore,
    project: &str,
    version: &str,
) -> Result<Imported, ApiError> {
    let import = Import {
        core,
        source,
        project,
        agent: project_caller(core, project),
        records_by_owner: records_by_owner(source).await?,
    };
    let mut sessions = source.sessions(&SessionQuery::all()).await?;
    // Those of a team's named people and agents are not this project's to read.
    sessions.retain(|session| session.party.is_default());
    let counts: Vec<Imported> = stream::iter(sessions)
        .map(|session| import.session(session))
        .buffer_unordered(MAX_CONCURRENT_SESSIONS)
        .try_collect()
        .await?;
    let key = version_key(project, version);
    core.records.put(&MARK, &key, String::new()).await?;
    Ok(Imported {
        events: counts.iter().map(|count| count.events).sum(),
        records: counts.iter().map(|count| count.records).sum(),
    })
}

/// Whether the events may hold a message or an answer that no agent has yet.
fn holds_news(events: &[NewEvent]) -> bool {
    let mut undelivered = HashSet::new();
    for event in events {
        match &event.body {
            EventBody::Message { .. } => return true,
            EventBody::Settled { question_id, .. } => undelivered.insert(question_id),
            EventBody::Delivered { question_id, .. } => undelivered.remove(question_id),
            _ => false,
        };
    }
    !undelivered.is_empty()
}

/// Kinds and keys, by the key of the question or the file that they belong to.
type RecordsByOwner = HashMap<String, Vec<(&'static str, String)>>;

async fn records_by_owner(source: &dyn AskUserStore) -> StoreResult<RecordsByOwner> {
    let mut by_owner = RecordsByOwner::new();
    for kind in QUESTION_RECORDS {
        for key in source.record_keys(kind).await? {
            let owner = key.split('-').next().unwrap_or_default().to_owned();
            by_owner.entry(owner).or_default().push((kind, key));
        }
    }
    Ok(by_owner)
}

struct Import<'a> {
    core: &'a Core,
    source: &'a dyn AskUserStore,
    project: &'a str,
    /// The project's agent.
    agent: Caller,
    records_by_owner: RecordsByOwner,
}

impl Import<'_> {
    async fn session(&self, session: Session) -> ApiResult<Imported> {
        let nothing = Ok(Imported::default());
        let id = &session.session_id;
        let Some(mut log) = self.finished_log(&session).await? else {
            return nothing;
        };
        self.follow_parent(&session, &mut log).await?;
        let Some(first) = log.first() else {
            return nothing;
        };
        // Two worktrees can each have a session of one name, so its start is part of the key.
        let key = records::key(&format!("session {} {} {id}", self.project, first.at));
        let mark = self.core.records.get(&MARK, &key).await?;
        let target = match mark.as_ref().and_then(|id| id.parse().ok()) {
            Some(target) => target,
            None => self.choose_id(id, first, &key).await?,
        };
        let stored = self.read_log(&*self.core.store, &target).await?;
        let was_deleted = mark.is_some() && stored.is_empty();
        if was_deleted {
            return nothing;
        }
        // An agent of an earlier release may have gone on in the workspace's store. What it added
        // is taken over, unless the session has gone on in the inbox too.
        let missing = log.strip_prefix(stored.as_slice()).unwrap_or_default();
        if holds_news(missing) {
            // This comes first, since the events can wake an agent as soon as they are stored.
            let last = LastImported(log.len() as u64);
            self.core
                .records
                .put(&LAST_IMPORTED, &records::key(target.as_str()), last)
                .await?;
        }
        match self.core.store.append(&target, missing.to_vec()).await {
            Ok(()) => {}
            // A copy of the project has brought the same questions.
            Err(StoreError::Refused(refusal)) => {
                tracing::warn!("session {:?} is not imported: {refusal}", id.as_str());
                return nothing;
            }
            Err(error) => return Err(error.into()),
        }
        // Without a mark, an earlier import may have stopped before the records.
        let new_events = if mark.is_some() { missing } else { &log };
        let records = self.copy_records(new_events).await?;
        if mark.is_none() {
            let name = target.to_string();
            self.core.records.put(&MARK, &key, name).await?;
        }
        Ok(Imported {
            events: missing.len(),
            records,
        })
    }

    async fn read_log(
        &self,
        store: &dyn AskUserStore,
        id: &SessionId,
    ) -> StoreResult<Vec<NewEvent>> {
        let events: Vec<Event> = store.events(id, 0, usize::MAX).await?;
        Ok(events.into_iter().map(NewEvent::from).collect())
    }

    /// The session's log as the project's. `None` while its question can still be answered.
    async fn finished_log(&self, session: &Session) -> StoreResult<Option<Vec<NewEvent>>> {
        let mut log = self.read_log(self.source, &session.session_id).await?;
        if let Some(id) = &session.pending {
            let question = self.source.question(id).await?;
            let deadline = question.and_then(|question| question.asked.expires_at);
            let Some(deadline) = deadline.filter(|deadline| *deadline <= clock::now()) else {
                return Ok(None);
            };
            // No server was running to record this, and nothing else can become of it.
            let outcome = Outcome::cancelled(CancelReason::Timeout, None);
            log.push(NewEvent::new(
                deadline,
                EventBody::settled(id.clone(), outcome),
            ));
        }
        self.give_to_project(&mut log);
        Ok(Some(log))
    }

    fn give_to_project(&self, log: &mut Vec<NewEvent>) {
        let party = self.agent.party();
        // The first event says whose a session is, but a person's message names no agent.
        let mut added = 0;
        if let Some(first) = log.first()
            && !matches!(first.body, EventBody::Asked(_) | EventBody::Opened(_))
        {
            let opened = EventBody::opened(Asker::default(), party.clone());
            log.insert(0, NewEvent::new(first.at, opened));
            added = 1;
        }
        for event in log {
            match &mut event.body {
                EventBody::Asked(asked) => {
                    let mut own = party.clone();
                    own.owner = asked.party().owner;
                    asked.set_party(own);
                }
                EventBody::Opened(opening) => opening.party = party.clone(),
                EventBody::NoticesSeen { up_to, .. } => *up_to += added,
                EventBody::MessagesRead { seqs, .. } => {
                    for seq in seqs {
                        *seq += added;
                    }
                }
                _ => {}
            }
        }
    }

    /// If another project has the name of a child session's parent, the parent gets another, and so
    /// the child must name that.
    async fn follow_parent(&self, session: &Session, log: &mut [NewEvent]) -> ApiResult<()> {
        let Some(parent) = &session.parent else {
            return Ok(());
        };
        if !is_foreign(&self.agent, parent).await? {
            return Ok(());
        }
        for event in log {
            if let EventBody::Asked(asked) = &mut event.body {
                asked.parent_session_id = Some(qualified_session(parent, self.project));
            }
        }
        Ok(())
    }

    /// The session's own id if that is free, else one with the project's name.
    async fn choose_id(&self, id: &SessionId, first: &NewEvent, key: &str) -> ApiResult<SessionId> {
        for candidate in [id.clone(), qualified_session(id, self.project)] {
            if is_foreign(&self.agent, &candidate).await? {
                continue;
            }
            let stored = self.core.store.events(&candidate, 0, 1).await?.pop();
            // A session that starts alike is this one, from an import that did not finish.
            if stored.is_none_or(|stored| NewEvent::from(stored) == *first) {
                return Ok(candidate);
            }
        }
        Ok(qualified_session(id, &format!("{}-{key:.8}", self.project)))
    }

    /// Returns how many records were new.
    async fn copy_records(&self, events: &[NewEvent]) -> StoreResult<usize> {
        let mut owners = Vec::new();
        for event in events {
            if let EventBody::Settled {
                question_id,
                outcome,
                ..
            } = &event.body
            {
                owners.push(records::key(question_id.as_str()));
                if let Outcome::Answered(reply) = outcome {
                    let ids = reply.files.iter().map(|file| file.file_id.as_str());
                    owners.extend(ids.map(records::key));
                }
            }
        }
        let mut count = 0;
        for owner in owners {
            for (kind, key) in self.records_by_owner.get(&owner).into_iter().flatten() {
                if let Some(value) = self.source.record(kind, key).await?
                    && self.core.store.insert_record(kind, key, value).await?
                {
                    count += 1;
                }
            }
        }
        Ok(count)
    }
}
