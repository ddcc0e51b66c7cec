//! Numbers footnotes in the order of their first marks, and lists them after the text.

use std::collections::HashMap;

use comrak::Node;
use comrak::nodes::NodeValue;

use super::blocks::label_key;
use super::writer::{Writer, attribute};

#[derive(Default)]
pub(super) struct Footnotes {
    numbers: HashMap<String, usize>,
    /// The names of those that have a mark, in the order of their numbers.
    names: Vec<String>,
}

impl Writer<'_> {
    pub fn footnote_mark(&mut self, name: &str, line: usize) {
        let name = label_key(name);
        let mut id = String::new();
        let number = match self.footnotes.numbers.get(&name) {
            Some(number) => *number,
            None => {
                self.footnotes.names.push(name.clone());
                let number = self.footnotes.names.len();
                self.footnotes.numbers.insert(name, number);
                id = attribute("id", &self.mark_id(number));
                number
            }
        };
        self.start("sup", &id);
        self.start_link(&format!("#note:{number}"), "", "", "");
        self.text(&format!("[{number}]"), line);
        self.end();
        self.end();
    }

    pub fn footnote_list(&mut self, root: Node) {
        let mut definitions = Vec::new();
        let mut index_by_name = HashMap::new();
        for node in root.descendants() {
            if let NodeValue::FootnoteDefinition(definition) = &node.data().value {
                let name = label_key(&definition.name);
                index_by_name.entry(name).or_insert(definitions.len());
                definitions.push(Some(node));
            }
        }
        if definitions.is_empty() {
            return;
        }
        self.start(
            "ol",
            " class=\"markdown-footnotes\" aria-label=\"Footnotes\"",
        );
        // A footnote can hold the first mark of another, so the list grows meanwhile.
        let mut number = 0;
        while let Some(name) = self.footnotes.names.get(number) {
            number += 1;
            let index = index_by_name.get(name);
            if let Some(node) = index.and_then(|index| definitions[*index].take()) {
                self.footnote(node, Some(number));
            }
        }
        for unmarked in definitions.into_iter().flatten() {
            self.footnote(unmarked, None);
        }
        self.end();
    }

    fn footnote(&mut self, node: Node, number: Option<usize>) {
        if self.is_full() {
            return;
        }
        let attributes = format!(" dir=\"auto\"{}", self.lines(node.data().sourcepos));
        let Some(number) = number else {
            self.wrap("li", &attributes, node);
            return;
        };
        let id = attribute("id", &self.id(&format!("note:{number}")));
        self.start("li", &(id + &attributes));
        self.children(node);
        let back = format!(
            " href=\"#{}\" aria-label=\"Back to mark {number}\"",
            self.mark_id(number)
        );
        self.label("a", &back, "↩\u{fe0e}");
        self.end();
    }

    /// A heading's id never has a colon, so it cannot be the same.
    fn mark_id(&self, number: usize) -> String {
        self.id(&format!("mark:{number}"))
    }
}
