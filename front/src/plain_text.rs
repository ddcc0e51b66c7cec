//! Shows the code, lines and lists in an agent's plain text, such as a title or a label. It is not
//! Markdown: every other sign stays as it was written.

use crate::words::{escape_html, printable};

const FENCE: &str = "```";

/// HTML for one line, with what is between backticks as `<code>`.
pub(crate) fn inline_html(text: &str) -> String {
    let text = escape_html(&printable(text));
    let mut html = String::new();
    let mut rest = text.as_str();
    while let Some(start) = rest.find('`') {
        html += &rest[..start];
        let after = rest[start..].trim_start_matches('`');
        let ticks = &rest[start..rest.len() - after.len()];
        match after.split_once(ticks) {
            Some((code, more)) if !code.trim().is_empty() && !more.starts_with('`') => {
                html.extend(["<code>", code, "</code>"]);
                rest = more;
            }
            _ => {
                html += ticks;
                rest = after;
            }
        }
    }
    html + rest
}

/// Splits a label into the line that names its field, and the lines to show below that.
pub(crate) fn split_label(label: &str) -> (&str, &str) {
    let label = label.trim();
    if is_fence(label.lines().next().unwrap_or_default()) {
        return ("Question", label);
    }
    let (first, rest) = label.split_once('\n').unwrap_or((label, ""));
    (first.trim_end(), rest)
}

/// HTML for several lines, with their lists and fenced code. It has only spans, so that it can be
/// inside a label.
pub(crate) fn lines_html(text: &str) -> String {
    let mut html = String::new();
    let mut lines = text.trim_matches(['\n', '\r']).lines();
    while let Some(line) = lines.next() {
        if is_fence(line) {
            html += "<code class=\"lines__code\">";
            for code in lines.by_ref().take_while(|line| line.trim() != FENCE) {
                html += &escape_html(&printable(code));
                html.push('\n');
            }
            html += "</code>";
        } else if let Some((marker, item)) = list_item(line) {
            html.extend(["<span class=\"lines__item\"><span>", &marker, "</span>"]);
            html.extend(["<span>", &inline_html(item), "</span></span>"]);
        } else {
            html += "<span class=\"lines__line\" dir=\"auto\">";
            html.extend([&inline_html(line), "</span>"]);
        }
    }
    html
}

/// Three backticks, and at most the name of a language.
fn is_fence(line: &str) -> bool {
    let language = line.trim().strip_prefix(FENCE);
    language.is_some_and(|language| !language.contains(['`', ' ']))
}

/// An item's bullet or number with the spaces around it, and its text.
fn list_item(line: &str) -> Option<(String, &str)> {
    let unindented = line.trim_start_matches([' ', '\t']);
    let indent = &line[..line.len() - unindented.len()];
    let (marker, item) = unindented.split_once(' ')?;
    let is_number = |digits: &str| digits.parse::<u16>().is_ok();
    let is_marker =
        matches!(marker, "-" | "*") || marker.strip_suffix(['.', ')']).is_some_and(is_number);
    is_marker.then(|| (format!("{indent}{marker} "), item))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paired_backticks_become_code() {
        let cases = [
            ("Run `a <b>` now", "Run <code>a &lt;b></code> now"),
            ("``a`b``", "<code>a`b</code>"),
            ("it`s *so*", "it`s *so*"),
            ("` ` and ``", "` ` and ``"),
        ];
        for (text, html) in cases {
            assert_eq!(inline_html(text), html);
        }
    }

    #[test]
    fn a_label_is_named_by_its_first_line() {
        assert_eq!(split_label("Which?\r\n- a"), ("Which?", "- a"));
        assert_eq!(split_label("```\na\n```"), ("Question", "```\na\n```"));
    }

    #[test]
    fn fenced_code_is_kept_as_it_is() {
        let html = lines_html("```js\n  - `a` <b>\n```\n1. c");
        assert!(html.starts_with("<code class=\"lines__code\">  - `a` &lt;b>\n</code>"));
        assert!(html.ends_with("<span>1. </span><span>c</span></span>"));
    }
}
