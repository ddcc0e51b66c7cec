//! Compares texts line by line, in bounded time, and fits a person's edit to the file that it came from.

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
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + DIFF_WITHIN))
}

pub(crate) fn unified(old: &str, new: &str, path: &str) -> String {
    let diff = TextDiff::configure().timeout(DIFF_WITHIN).diff_lines(old, new);
    diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}

/// A browser's text box knows only `\n`. This gives each untouched line its own ending back, each new one the usual
/// ending of `original`, and the whole its byte-order mark.
pub(crate) fn fit_edit(original: &str, edited: &str) -> String {
    let bare = original.strip_prefix(BYTE_ORDER_MARK);
    let mark = &original[..original.len() - bare.unwrap_or(original).len()];
    let (old, old_endings) = split_endings(bare.unwrap_or(original));
    let (new, new_endings) =
        split_endings(edited.strip_prefix(BYTE_ORDER_MARK).filter(|_| bare.is_some()).unwrap_or(edited));
    let count = |ending: &&str| old_endings.iter().filter(|own| *own == ending).count();
    let usual = ["\r", "\r\n", "\n"].into_iter().max_by_key(count).unwrap_or("\n");
    let mut endings = vec![usual; new.len()];
    if old_endings.iter().any(|ending| !["", usual].contains(ending)) {
        let kept = steps(&old, &new)
            .into_iter()
            .map(|step| step.as_tag_tuple())
            .filter(|(tag, ..)| *tag != DiffTag::Insert);
        for (old, new) in
            kept.flat_map(|(_, old, new)| old.zip(new)).filter(|(old, _)| !old_endings[*old].is_empty())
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

fn split_endings(mut text: &str) -> (Vec<&str>, Vec<&str>) {
    let mut parts = (Vec::new(), Vec::new());
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let (ending, rest) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        parts.extend([(line, ending)]);
        text = rest;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::fit_edit;

    #[test]
    fn an_edit_keeps_line_endings_and_the_mark() {
        let cases = [
            ("\u{feff}a\r\nb\r\n", "a\nnew\nb\n", "\u{feff}a\r\nnew\r\nb\r\n"),
            ("\u{feff}a\r\nb", "\u{feff}a\r\nb\nc", "\u{feff}a\r\nb\r\nc"),
            ("a\nb\r\nc\nd\re\n", "new\na\nb\nc\nd\nE\n", "new\na\nb\r\nc\nd\rE\n"),
            ("a\n", "b\r\n", "b\n"),
            ("", "a\nb", "a\nb"),
        ];
        for (original, edited, fitted) in cases {
            assert_eq!(fit_edit(original, edited), fitted);
            assert_eq!(fit_edit(original, &original.replace("\r\n", "\n").replace('\r', "\n")), original);
        }
    }
}
