//! Tests of the whole renderer, through the functions that the rest of the server calls.

mod bounds;
mod looks;
mod positions;

fn short(markdown: &str) -> String {
    super::to_html(markdown, &|_| None)
}

fn document(markdown: &str) -> String {
    super::document_html(markdown, &|_| None)
}

/// Checks that each short text's HTML has the given part. Reports all that do not.
#[track_caller]
fn assert_each_has(cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (markdown, part) in cases {
        let html = short(markdown).replace(" dir=\"auto\"", "");
        if !html.contains(part) {
            faults.push(format!("{markdown:?} lacks {part:?}: {html:.600}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
