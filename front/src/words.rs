//! Formats names, counts, sizes and times for display.

use std::time::Duration;

use ask_user_shared::{Asker, Identity, Timestamp};

use crate::boot::Content;

/// What the person is told when a reply comes that this page cannot read.
pub(crate) const OUT_OF_DATE: &str = "This page is out of date. Reload it.";

/// Replaces the control characters in text from outside. An HTML parser drops a NUL, which could
/// leave hydration a node short.
pub(crate) fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && !c.is_ascii_whitespace(),
        "\u{fffd}",
    )
}

/// For the elements whose children Leptos does not escape.
pub(crate) fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// The `inner_html` of a textarea. The HTML parser drops one leading line break, and `innerHTML`
/// drops none.
pub(crate) fn textarea_html(text: &str) -> String {
    let spare_break = if cfg!(feature = "ssr") && !text.is_empty() {
        "\n"
    } else {
        ""
    };
    format!("{spare_break}{}", escape_html(text))
}

/// A person's name, for the middle of a sentence.
pub(crate) fn person(name: &str) -> String {
    if name == Identity::OPERATOR {
        "the operator".into()
    } else {
        printable(name)
    }
}

pub(crate) fn tab_title(pending: u64, content: &Content) -> String {
    let count = if pending == 0 {
        String::new()
    } else {
        format!("({pending}) ")
    };
    match content {
        Content::Question(rendered) => {
            format!(
                "{count}{} · Questions",
                printable(&rendered.question.asked.form.title)
            )
        }
        Content::Session(timeline) => {
            format!("{count}{} · Questions", asker(&timeline.session.asker))
        }
        Content::History(..) => format!("{count}History · Questions"),
        Content::Inbox | Content::Missing | Content::Unreachable => format!("{count}Questions"),
    }
}

pub(crate) fn asker(asker: &Asker) -> String {
    printable(&asker.caption())
}

pub(crate) fn pluralize(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => pluralize(bytes, "byte", "bytes"),
        1024..1_048_576 => format!("{} KB", bytes.div_ceil(1024)),
        _ => {
            let tenths = (bytes * 10).div_ceil(1_048_576);
            format!("{}.{} MB", tenths / 10, tenths % 10)
        }
    }
}

pub(crate) fn ago(then: Timestamp, now: Timestamp) -> String {
    duration(now.since(then)).map_or_else(|| "just now".into(), |span| format!("{span} ago"))
}

pub(crate) fn time_left(deadline: Timestamp, now: Timestamp) -> String {
    if deadline <= now {
        return "Deadline passed".into();
    }
    format!(
        "Times out in {}",
        duration(deadline.since(now)).unwrap_or_else(|| "under a minute".into())
    )
}

/// `None` for less than a minute.
fn duration(duration: Duration) -> Option<String> {
    match duration.as_secs() / 60 {
        0 => None,
        minutes @ 1..60 => Some(format!("{minutes} min")),
        minutes @ 60..1440 => Some(format!("{} h", minutes / 60)),
        minutes => Some(pluralize(minutes / 1440, "day", "days")),
    }
}
