//! Compares texts line by line in bounded time, and gives new text the line endings of the old.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, TextDiff};

/// After this, the rest counts as replaced. The diff is still true, but not the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Splits a text into lines, each with its ending.
pub(crate) fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// The runs of equal, removed, added and replaced lines that lead from `old` to `new`.
pub(crate) fn steps(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    steps_until(old, new, deadline())
}

/// For several diffs that share one deadline.
pub(crate) fn steps_until(old: &[&str], new: &[&str], deadline: Instant) -> Vec<DiffOp> {
    let deadline = deadline.min(self::deadline());
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}

fn deadline() -> Instant {
    Instant::now() + DIFF_TIMEOUT
}

/// When all the diffs and the highlighting of one request must be done.
pub(crate) fn shared_deadline() -> Instant {
    Instant::now() + 4 * DIFF_TIMEOUT
}

pub(crate) fn unified(old: &str, new: &str, path: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(old, new);
    diff.unified_diff()
        .header(&format!("a/{path}"), &format!("b/{path}"))
        .to_string()
}

/// Gives `edited` the line endings and the byte-order mark of `original`, which a browser's text
/// box loses. A line that was kept gets its own ending back, and a new one the most common ending.
pub(crate) fn fit_edit(original: &str, edited: &str) -> String {
    let mut fitted = String::new();
    let mut old_text = original;
    let mut new_text = edited;
    if let Some(rest) = original.strip_prefix(BYTE_ORDER_MARK) {
        fitted.push(BYTE_ORDER_MARK);
        old_text = rest;
        new_text = edited.strip_prefix(BYTE_ORDER_MARK).unwrap_or(edited);
    }
    let (old_lines, old_endings) = split_endings(old_text);
    let (new_lines, new_endings) = split_endings(new_text);
    let endings = choose_endings(&old_lines, &old_endings, &new_lines);
    for (index, line) in new_lines.iter().enumerate() {
        fitted.push_str(line);
        // The last line may have no ending.
        if !new_endings[index].is_empty() {
            fitted.push_str(endings[index]);
        }
    }
    fitted
}

/// The ending for each of `new_lines`.
fn choose_endings<'a>(
    old_lines: &[&str],
    old_endings: &[&'a str],
    new_lines: &[&str],
) -> Vec<&'a str> {
    let count = |ending: &&str| old_endings.iter().filter(|own| *own == ending).count();
    // In a tie, the last of these wins.
    let candidates = ["\r", "\r\n", "\n"];
    let most_common = candidates.into_iter().max_by_key(count).unwrap_or("\n");
    let mut endings = vec![most_common; new_lines.len()];
    let is_usual = |ending: &&str| ending.is_empty() || *ending == most_common;
    if old_endings.iter().all(is_usual) {
        return endings;
    }
    for step in steps(old_lines, new_lines) {
        // An inserted line has no old line to be paired with.
        for (old, new) in step.old_range().zip(step.new_range()) {
            if !old_endings[old].is_empty() {
                endings[new] = old_endings[old];
            }
        }
    }
    endings
}

/// Gives an agent's `content` the line endings and the byte-order mark of the `file` it replaces.
///
/// Returns `None` if it has them already, or if the difference is probably intended: it is the only
/// change, or the content mixes several kinds of ending.
pub(crate) fn fit_content(file: &str, content: &str) -> Option<String> {
    let crlf_count = content.matches("\r\n").count();
    let has_lone_cr = content.matches('\r').count() > crlf_count;
    let has_lone_lf = content.matches('\n').count() > crlf_count;
    let mixes_endings = has_lone_cr || (has_lone_lf && crlf_count > 0);
    let fitted = if file.contains('\n') && !mixes_endings {
        fit_edit(file, content)
    } else if file.starts_with(BYTE_ORDER_MARK) && !content.starts_with(BYTE_ORDER_MARK) {
        format!("{BYTE_ORDER_MARK}{content}")
    } else {
        return None;
    };
    let has_same_text =
        fitted.trim_start_matches(BYTE_ORDER_MARK) == file.trim_start_matches(BYTE_ORDER_MARK);
    if has_same_text || fitted == content {
        return None;
    }
    Some(fitted)
}

/// Returns the lines without their endings, and the ending of each.
fn split_endings(mut text: &str) -> (Vec<&str>, Vec<&str>) {
    let mut lines = Vec::new();
    let mut endings = Vec::new();
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let ending = ["\r\n", "\r", "\n"]
            .into_iter()
            .find(|ending| rest.starts_with(ending))
            .unwrap_or("");
        lines.push(line);
        endings.push(ending);
        text = &rest[ending.len()..];
    }
    (lines, endings)
}

#[cfg(test)]
mod tests {
    use super::{fit_content, fit_edit};

    #[test]
    fn content_takes_the_files_endings_and_mark_unless_the_difference_is_meant() {
        let cases = [
            (
                "\u{feff}a\r\nb\r\n",
                "a\nnew\n",
                Some("\u{feff}a\r\nnew\r\n"),
            ),
            ("a\nb\n", "a\r\nnew\r\n", Some("a\nnew\n")),
            ("a\nb\r\nc\n", "a\nb\nnew\n", Some("a\nb\r\nnew\n")),
            ("\u{feff}a", "new\r\n", Some("\u{feff}new\r\n")),
            ("a\r\nb\r\n", "a\nb\n", None),
            ("\u{feff}a\n", "a\n", None),
            ("a\n", "a\nnew\r\n", None),
            ("a\r\n", "50%\r100%\n", None),
            ("a", "a\r\nnew\r\n", None),
            ("a\n", "new\n", None),
        ];
        for (file, content, fitted) in cases {
            assert_eq!(
                fit_content(file, content).as_deref(),
                fitted,
                "{file:?} {content:?}"
            );
        }
    }

    #[test]
    fn an_edit_keeps_line_endings_and_the_mark() {
        let cases = [
            (
                "\u{feff}a\r\nb\r\n",
                "a\nnew\nb\n",
                "\u{feff}a\r\nnew\r\nb\r\n",
            ),
            ("\u{feff}a\r\nb", "\u{feff}a\r\nb\nc", "\u{feff}a\r\nb\r\nc"),
            (
                "a\nb\r\nc\nd\re\n",
                "new\na\nb\nc\nd\nE\n",
                "new\na\nb\r\nc\nd\rE\n",
            ),
            ("a\n", "b\r\n", "b\n"),
            ("", "a\nb", "a\nb"),
        ];
        for (original, edited, fitted) in cases {
            assert_eq!(fit_edit(original, edited), fitted);
            assert_eq!(
                fit_edit(
                    original,
                    &original.replace("\r\n", "\n").replace('\r', "\n")
                ),
                original
            );
        }
    }
}
