//! Reads what a person types to search, and finds it in messages and notices.

use std::collections::HashSet;

use ask_user_shared::wire::{FoundMessage, MessagePage};

use super::summary;
use super::timeline::SessionCursor;
use crate::core::{ApiResult, Caller, cursor};
use crate::store::search_text::normalised;
use crate::store::{Event, EventBody, Session, SessionQuery, StoreResult};

/// One request reads no more sessions than this, and goes on to no further one after this many
/// events or matches.
const MAX_SESSIONS: usize = 500;
const MAX_EVENTS: u64 = 20_000;
const MAX_FOUND: usize = 50;

/// How many words an excerpt shows before the first match, and in all.
const WORDS_BEFORE: usize = 8;
const EXCERPT_WORDS: usize = 40;

/// Phones and word processors make quotation marks curly.
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// The words and the quoted phrases that a text must all contain.
pub(crate) struct Terms(Vec<String>);

impl Terms {
    pub fn parse(typed: &str) -> Self {
        let mut terms = Vec::new();
        for (index, part) in typed.split(QUOTES).enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                terms.push(normalised(part));
            } else {
                terms.extend(part.split_whitespace().map(str::to_lowercase));
            }
        }
        terms.retain(|term| !term.is_empty());
        let mut seen = HashSet::new();
        terms.retain(|term| seen.insert(term.clone()));
        Self(terms)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.0.clone()
    }

    /// Whether each term is in `text`, which must be [`normalised`].
    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().all(|term| text.contains(term))
    }

    fn excerpt_of(&self, text: &str) -> String {
        let first = self
            .0
            .first()
            .and_then(|term| term.split(' ').next())
            .unwrap_or_default();
        let words: Vec<&str> = text.split_whitespace().collect();
        let position = words
            .iter()
            .position(|word| word.to_lowercase().contains(first));
        let start = position.unwrap_or(0).saturating_sub(WORDS_BEFORE);
        let end = words.len().min(start + EXCERPT_WORDS);
        let before = if start > 0 { "… " } else { "" };
        let after = if end < words.len() { " …" } else { "" };
        format!("{before}{}{after}", words[start..end].join(" "))
    }
}

/// The matches in the most recently active sessions. A page can be empty and have a next one.
pub(crate) async fn messages(
    caller: &Caller,
    terms: &Terms,
    project: Option<&str>,
    after: Option<SessionCursor>,
) -> ApiResult<MessagePage> {
    let query = SessionQuery {
        after,
        limit: MAX_SESSIONS,
        message_terms: terms.to_vec(),
        ..SessionQuery::default()
    };
    let (sessions, mut next) = caller.sessions(query).await?;
    let mut messages = Vec::new();
    let mut events_read = 0;
    for (index, session) in sessions.iter().enumerate() {
        let mut found = search_session(caller, session, terms).await?;
        found.retain(|message| project.is_none_or(|project| message.asker.is_in_project(project)));
        messages.extend(found);
        events_read += session.last_seq;
        let is_full = messages.len() >= MAX_FOUND || events_read >= MAX_EVENTS;
        if is_full && index + 1 < sessions.len() {
            next = Some(cursor::encode((
                session.updated_at,
                session.session_id.as_str(),
            )));
            break;
        }
    }
    Ok(MessagePage { messages, next })
}

/// Newest first.
async fn search_session(
    caller: &Caller,
    session: &Session,
    terms: &Terms,
) -> StoreResult<Vec<FoundMessage>> {
    let mut found = Vec::new();
    let mut pages = caller.events(session, 0);
    while let Some(page) = pages.previous().await? {
        for event in page.into_iter().rev() {
            found.extend(matching_message(event, session, terms));
        }
    }
    // The list of sessions can hold an imported one that is partly somebody else's.
    if found.is_empty() || caller.find_session(&session.session_id).await?.is_none() {
        return Ok(Vec::new());
    }
    let asker = summary::asker(caller, session).await?;
    for message in &mut found {
        message.asker = asker.clone();
    }
    Ok(found)
}

fn matching_message(event: Event, session: &Session, terms: &Terms) -> Option<FoundMessage> {
    let (text, by, is_notice) = match event.body {
        EventBody::Message { text, sender, .. } => (text, sender.by, false),
        EventBody::Notice(notice) => (notice.text, None, true),
        _ => return None,
    };
    terms.are_in(&normalised(&text)).then(|| FoundMessage {
        session_id: session.session_id.clone(),
        seq: event.seq,
        at: event.at,
        excerpt: terms.excerpt_of(&text),
        is_notice,
        by,
        asker: Default::default(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_in_any_order_and_a_phrase_only_as_it_is() {
        let text = normalised("Roll back the\n  Migration");
        assert!(Terms::parse("migration roll").are_in(&text));
        assert!(Terms::parse("\"the migration\"").are_in(&text));
        assert!(Terms::parse("“Roll back” the").are_in(&text));
        assert!(!Terms::parse("\"migration roll\"").are_in(&text));
    }

    #[test]
    fn a_phrase_that_is_still_being_typed_matches() {
        assert!(Terms::parse("\"back the mi").are_in("back the migration"));
        assert!(Terms::parse("\"").is_empty());
    }
}
