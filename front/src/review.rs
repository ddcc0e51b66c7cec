//! Which tabs a review has, and what its content's type means for them and for an edit.

use ask_user_shared::{Question, Review, ReviewKind, Tab};
use serde::de::IgnoredAny;

pub(crate) fn tab_label(tab: Tab, is_own_answer: bool) -> &'static str {
    match tab {
        Tab::Preview => "Preview",
        Tab::Rendered => "Rendered",
        Tab::Formatted => "Formatted",
        Tab::Diff => "Changes",
        Tab::Since => "Since last review",
        Tab::Source => "Source",
        Tab::Edit => "Edit",
        Tab::Edits if is_own_answer => "Your edits",
        Tab::Edits => "Edits",
        Tab::Final => "Edited version",
    }
}

pub(crate) fn is_comparison(tab: Tab) -> bool {
    matches!(tab, Tab::Diff | Tab::Since | Tab::Edits)
}

/// The formatted view that the content's type calls for.
fn tab_by_type(review: &Review) -> Option<Tab> {
    match review.content_type.as_str() {
        "text/markdown" | "text/x-markdown" => Some(Tab::Rendered),
        "text/html" => Some(Tab::Preview),
        json if json.ends_with("/json") || json.ends_with("+json") => Some(Tab::Formatted),
        _ => None,
    }
}

/// The formatted view that the file's name calls for.
fn tab_by_name(review: &Review) -> Option<Tab> {
    let (_, extension) = review.file_path.rsplit_once('.').unwrap_or_default();
    match extension.to_ascii_lowercase().as_str() {
        "md" | "markdown" => Some(Tab::Rendered),
        "html" | "htm" => Some(Tab::Preview),
        "json" => Some(Tab::Formatted),
        _ => None,
    }
}

/// The formatted view that the content has, if any.
pub(crate) fn formatted_tab(review: &Review) -> Option<Tab> {
    let tab = tab_by_type(review).or(tab_by_name(review));
    tab.filter(|_| review.kind == ReviewKind::File)
}

/// Why an edit is probably a mistake, if it is.
pub(crate) fn edit_fault(review: &Review, edited: &str) -> Option<String> {
    if formatted_tab(review) != Some(Tab::Formatted) {
        return None;
    }
    let json = edited.trim_start_matches('\u{feff}');
    let error = serde_json::from_str::<IgnoredAny>(json).err()?;
    Some(format!("Your version is not valid JSON: {error}."))
}

/// The tabs of a review. It opens on the first.
pub(crate) fn tabs(question: &Question, review: &Review) -> Vec<Tab> {
    if review.kind == ReviewKind::Changes {
        let since = review.previous.as_ref().map(|_| Tab::Since);
        return [Tab::Diff].into_iter().chain(since).collect();
    }
    let by_type = tab_by_type(review);
    let is_component = review.kind == ReviewKind::Component;
    let differs = review.base_hash.is_some() && !review.is_unchanged;
    let was_edited = question
        .reply()
        .is_some_and(|reply| reply.edited_hash.is_some());
    let tabs = [
        was_edited.then_some(Tab::Final),
        was_edited.then_some(Tab::Edits),
        is_component.then_some(Tab::Preview),
        (differs && !is_component).then_some(Tab::Diff),
        by_type,
        Some(Tab::Source),
        (differs && is_component).then_some(Tab::Diff),
        tab_by_name(review).filter(|_| by_type.is_none() && !is_component),
        review.previous.as_ref().map(|_| Tab::Since),
        question.settlement.is_none().then_some(Tab::Edit),
    ];
    tabs.into_iter().flatten().collect()
}
