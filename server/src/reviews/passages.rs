//! Finds a passage of rendered Markdown in its source.

use crate::markdown;

/// The text that a reader of a document sees, with the source line of each part.
///
/// White space is left out, since a browser and the source break lines in different places.
pub(super) struct VisibleText {
    text: String,
    /// The offset in `text` at which each run starts, and its line.
    runs: Vec<(usize, u64)>,
}

impl VisibleText {
    pub fn of(source: &str) -> Self {
        let mut text = String::new();
        let mut runs = Vec::new();
        for (line, run) in markdown::text_runs(source) {
            runs.push((text.len(), line));
            text.extend(run.split_whitespace());
        }
        Self { text, runs }
    }

    /// The first and the last line of each place where the passage stands.
    pub fn find(&self, passage: &str) -> Vec<(u64, u64)> {
        let passage: String = passage.split_whitespace().collect();
        let mut places = Vec::new();
        if passage.is_empty() {
            return places;
        }
        for (start, _) in self.text.match_indices(&passage) {
            let first = self.line_at(start);
            let last = self.line_at(start + passage.len() - 1);
            places.push((first.min(last), first.max(last)));
        }
        places
    }

    fn line_at(&self, offset: usize) -> u64 {
        let after = self.runs.partition_point(|(start, _)| *start <= offset);
        self.runs
            .get(after.saturating_sub(1))
            .map_or(1, |(_, line)| *line)
    }
}

#[cfg(test)]
mod tests {
    use super::VisibleText;

    #[test]
    fn a_passage_is_found_across_markup_and_line_breaks() {
        let text = VisibleText::of(
            "# Plan\n\nFirst we **stop** the\n[worker](https://example.com).\nThen we stop.\n",
        );
        assert_eq!(text.find("we stop the worker"), [(3, 4)]);
        assert_eq!(text.find("we stop"), [(3, 3), (5, 5)]);
        assert_eq!(text.find("example"), []);
        assert_eq!(text.find(" "), []);
    }
}
