//! Compares texts line by line, in bounded time, and fits new text to the line endings of the old.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, TextDiff};

/// After this the rest counts as replaced, which is still a true diff, only not the shortest.
const DIFF_WITHIN: Duration = Duration::from_secs(1);

const BYTE_ORDER_MARK: char = '\u{feff}';

/// With their endings.
pub(crate) fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub(crate) fn steps(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        old,
        new,
        Some(Instant::now() + DIFF_WITHIN),
    )
}

pub(crate) fn unified(old: &str, new: &str, path: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(DIFF_WITHIN)
        .diff_lines(old, new);
    diff.unified_diff()
        .header(&format!("a/{path}"), &format!("b/{path}"))
        .to_string()
}

/// A browser's text box knows only `\n`. This gives each untouched line its own ending back, each new one the usual
/// ending of `original`, and the whole its byte-order mark.
pub(crate) fn fit_edit(original: &str, edited: &str) -> String {
    let bare = original.strip_prefix(BYTE_ORDER_MARK);
    let mark = &original[..original.len() - bare.unwrap_or(original).len()];
    let (old, old_endings) = split_endings(bare.unwrap_or(original));
    let (new, new_endings) = split_endings(
        edited
            .strip_prefix(BYTE_ORDER_MARK)
            .filter(|_| bare.is_some())
            .unwrap_or(edited),
    );
    let count = |ending: &&str| old_endings.iter().filter(|own| *own == ending).count();
    let usual = ["\r", "\r\n", "\n"]
        .into_iter()
        .max_by_key(count)
        .unwrap_or("\n");
    let mut endings = vec![usual; new.len()];
    if old_endings
        .iter()
        .any(|ending| !["", usual].contains(ending))
    {
        let kept = steps(&old, &new)
            .into_iter()
            .map(|step| step.as_tag_tuple())
            .filter(|(tag, ..)| *tag != DiffTag::Insert);
        for (old, new) in kept
            .flat_map(|(_, old, new)| old.zip(new))
            .filter(|(old, _)| !old_endings[*old].is_empty())
        {
            endings[new] = old_endings[old];
        }
    }
    let fitted = new
        .iter()
        .zip(new_endings)
        .zip(endings)
        .flat_map(|((line, typed), ending)| [*line, if typed.is_empty() { "" } else { ending }]);
    std::iter::once(mark).chain(fitted).collect()
}

/// An agent's `content` with the line endings and the byte-order mark of the `file` that it replaces. `None` if it has
/// them already, or if the difference is likely to be meant: it is the only change, or the content mixes its endings.
pub(crate) fn fit_content(file: &str, content: &str) -> Option<String> {
    let crlf_count = content.matches("\r\n").count();
    let has_lone_cr = content.matches('\r').count() > crlf_count;
    let mixes_endings = has_lone_cr || (1..content.matches('\n').count()).contains(&crlf_count);
    let fitted = if file.contains('\n') && !mixes_endings {
        fit_edit(file, content)
    } else if file.starts_with(BYTE_ORDER_MARK) && !content.starts_with(BYTE_ORDER_MARK) {
        format!("{BYTE_ORDER_MARK}{content}")
    } else {
        return None;
    };
    let has_same_text =
        fitted.trim_start_matches(BYTE_ORDER_MARK) == file.trim_start_matches(BYTE_ORDER_MARK);
    (!has_same_text && fitted != content).then_some(fitted)
}

fn split_endings(mut text: &str) -> (Vec<&str>, Vec<&str>) {
    let mut parts = (Vec::new(), Vec::new());
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let (ending, rest) = rest.split_at(if rest.starts_with("\r\n") {
            2
        } else {
            rest.len().min(1)
        });
        parts.extend([(line, ending)]);
        text = rest;
    }
    parts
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
