//! Turns the path of an issue in the repaired input into the path at which the caller sent it.

use serde_json::Value;

use crate::Issue;

/// A longer path names an absurd key, and is not worth following.
const MAX_PATH_BYTES: usize = 1_000;

/// A repair put the value at one path at another.
pub(super) struct Move {
    pub from: String,
    pub to: String,
}

/// `moves` are in the order in which they were made.
pub(super) fn as_sent(mut issue: Issue, moves: &[Move], sent: &Value) -> Issue {
    if issue.path.len() > MAX_PATH_BYTES {
        return issue;
    }
    for Move { from, to } in moves.iter().rev() {
        let rest = issue.path.strip_prefix(to.as_str());
        if let Some(rest) = rest.filter(|rest| to.is_empty() || starts_a_step(rest)) {
            let dot = if to.is_empty() { "." } else { "" };
            issue.path = format!("{from}{dot}{rest}").trim_matches('.').into();
        }
    }
    let unsent = unsent_part(&issue.path, sent);
    let names_missing_key = issue.message.starts_with("Missing.")
        && !unsent.trim_start_matches('.').contains(['.', '[']);
    if !names_missing_key {
        issue.path.truncate(issue.path.len() - unsent.len());
    }
    issue
}

fn starts_a_step(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(['.', '['])
}

/// The end of `path` that leads to nothing in `value`, since a repair made it up.
fn unsent_part<'a>(path: &'a str, value: &Value) -> &'a str {
    let step = match value {
        // The rest of the path is within the JSON that the string holds.
        Value::String(text)
            if text.trim_start().starts_with(['[', '{', '`', '"']) && !path.starts_with("[*]") =>
        {
            return "";
        }
        Value::Array(items) => path
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .and_then(|(index, rest)| Some((items.get(index.parse::<usize>().ok()?)?, rest))),
        Value::Object(entries) => {
            // A key may itself hold dots.
            let keys = path.strip_prefix('.').unwrap_or(path);
            (1..=keys.len())
                .filter_map(|end| keys.split_at_checked(end))
                .filter(|(_, rest)| starts_a_step(rest))
                .find_map(|(key, rest)| Some((entries.get(key)?, rest)))
        }
        _ => None,
    };
    step.map_or(path, |(inner, rest)| unsent_part(rest, inner))
}
