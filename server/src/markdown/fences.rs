//! Writes blocks of code, and the fences that hold a diagram or a formula.

use std::time::Instant;

use comrak::nodes::NodeCodeBlock;

use super::diagram;
use super::writer::Writer;
use crate::highlight::Highlighter;

impl Writer<'_> {
    /// `line` is where the block begins, and `lines` is its attribute from `Writer::lines`.
    pub fn fence(&mut self, block: &NodeCodeBlock, line: usize, lines: &str) {
        let line = line + usize::from(block.fenced);
        // The language may have more after it, as in `rust,ignore` or `js title="a.js"`.
        let language = block.info.split([' ', '\t', ',', ':', '{']).next();
        let language = language.unwrap_or_default().to_ascii_lowercase();
        if block.info.contains([' ', '\t']) {
            self.label("p", " class=\"markdown-note\"", &block.info);
        }
        match language.as_str() {
            "mermaid" => self.diagram(&block.literal, line, lines),
            "math" => {
                self.start("div", lines);
                if !self.formula(&block.literal, true) {
                    self.code_block(&block.literal, "", line, "");
                }
                self.end();
            }
            _ => self.code_block(&block.literal, &language, line, lines),
        }
    }

    /// `text` has its two delimiters.
    pub fn front_matter(&mut self, text: &str, lines: &str) {
        let language = if text.starts_with('+') {
            "toml"
        } else {
            "yaml"
        };
        let all: Vec<_> = text.trim_end().split_inclusive('\n').collect();
        let inside = all.get(1..all.len().saturating_sub(1)).unwrap_or_default();
        let attributes = format!(" class=\"markdown-front-matter\"{lines}");
        self.code_block(&inside.concat(), language, 2, &attributes);
    }

    /// Shows HTML that does not take effect.
    pub fn html_source(&mut self, html: &str, line: usize, lines: &str) {
        let attributes = format!(" class=\"markdown-html\"{lines}");
        self.code_block(html, "html", line, &attributes);
    }

    /// `line` is the first line of `code`.
    pub fn code_block(&mut self, code: &str, language: &str, line: usize, attributes: &str) {
        // A long line scrolls, which a keyboard can only do once the block has the focus.
        self.start("pre", &format!(" tabindex=\"0\"{attributes}"));
        self.start("code", "");
        match highlighted(
            code,
            language,
            self.budget.deadline,
            self.budget.bytes_left(),
        ) {
            Some(html) if self.afford(html.len().saturating_sub(code.len())) => {
                self.html += &html;
                self.note_runs(code, line);
            }
            _ => self.text(code, line),
        }
        self.end();
        self.end();
    }

    fn diagram(&mut self, code: &str, line: usize, lines: &str) {
        self.start("div", &format!(" class=\"markdown-diagram\"{lines}"));
        match diagram::draw(code, &self.budget) {
            Ok(drawing) if self.afford(drawing.url.len()) => {
                let size = format!(" width=\"{}\" height=\"{}\"", drawing.width, drawing.height);
                self.shown_picture(&drawing.url, "Mermaid diagram", &size);
                self.start("details", "");
                self.label("summary", "", "Diagram source");
                self.code_block(code, "", line, "");
                self.end();
            }
            other => {
                let reason = other.err().unwrap_or_else(|| diagram::NO_ROOM.into());
                let note = format!("This diagram is shown as its source. {reason}");
                self.label("p", " class=\"markdown-note\"", &note);
                self.code_block(code, "", line, "");
            }
        }
        self.end();
    }
}

/// Lines after `deadline` are left plain. Returns `None` if there is no room for any markup. It
/// stops as soon as the markup is larger than `room`, so such a result is incomplete.
fn highlighted(code: &str, language: &str, deadline: Instant, room: usize) -> Option<String> {
    if room == 0 {
        return None;
    }
    let is_diff = matches!(language, "diff" | "patch");
    let has_grammar = !is_diff && Instant::now() < deadline;
    let lines: Vec<_> = code.split_inclusive('\n').collect();
    let language = if has_grammar { language } else { "" };
    let mut highlighter = Highlighter::for_language(&lines, language, deadline);
    let mut html = String::new();
    for (index, line) in lines.iter().enumerate() {
        let class = diff_class(line).filter(|_| is_diff);
        if let Some(class) = class {
            html.extend(["<span class=\"markdown-", class, "\">"]);
        }
        highlighter.write(index, &mut html);
        html.push('\n');
        if class.is_some() {
            html += "</span>";
        }
        if html.len() > code.len() + room {
            break;
        }
    }
    Some(html)
}

fn diff_class(line: &str) -> Option<&'static str> {
    let headers = ["@@", "+++ ", "--- ", "diff "];
    if headers.iter().any(|header| line.starts_with(header)) {
        return Some("hunk");
    }
    match line.chars().next()? {
        '+' => Some("added"),
        '-' => Some("removed"),
        _ => None,
    }
}
