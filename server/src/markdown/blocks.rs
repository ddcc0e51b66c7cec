//! Writes the blocks of a text: paragraphs, headings, lists, quotes and tables.

use comrak::Node;
use comrak::nodes::{ListType, NodeAlert, NodeList, NodeValue, TableAlignment};

use super::harmless;
use super::inlines::plain_text;
use super::writer::{Kind, MAX_DEPTH, Writer, attribute};

impl Writer<'_> {
    pub fn document(&mut self, root: Node) {
        for node in root.descendants() {
            if let NodeValue::Link(link) | NodeValue::Image(link) = &node.data().value {
                self.used_labels
                    .extend(link.reference.as_deref().map(label_key));
            }
        }
        self.children(root);
        self.close_from(0);
        self.footnote_list(root);
    }

    pub fn children(&mut self, parent: Node) {
        if self.depth >= MAX_DEPTH {
            self.flattened(parent);
            return;
        }
        self.depth += 1;
        for node in parent.children() {
            if self.is_full() {
                break;
            }
            if node.data().value.block() {
                self.block(node);
            } else {
                self.inline(node);
            }
        }
        self.depth -= 1;
    }

    /// Writes an element with the node's children in it.
    pub fn wrap(&mut self, name: &'static str, attributes: &str, node: Node) {
        self.start(name, attributes);
        self.children(node);
        self.end();
    }

    fn block(&mut self, node: Node) {
        let data = node.data();
        let lines = self.lines(data.sourcepos);
        let line = data.sourcepos.start.line;
        let attributes = format!("{}{lines}", direction(node));
        if !matches!(data.value, NodeValue::HtmlBlock(_)) {
            self.close_raw_paragraph();
        }
        match &data.value {
            NodeValue::Paragraph => self.paragraph(node, &attributes),
            NodeValue::Heading(heading) => self.heading(node, heading.level, &attributes),
            NodeValue::BlockQuote => self.wrap("blockquote", &attributes, node),
            NodeValue::Alert(alert) => self.alert(node, alert, &attributes),
            NodeValue::List(list) => self.list(node, list, &attributes),
            NodeValue::Item(_) => self.wrap("li", &attributes, node),
            NodeValue::TaskItem(task) => self.task(node, task.symbol.is_some(), &attributes),
            NodeValue::Table(table) => self.table(node, &table.alignments, &attributes),
            NodeValue::ThematicBreak(_) => self.tag("hr", &lines),
            NodeValue::CodeBlock(block) => self.fence(block, line, &lines),
            NodeValue::HtmlBlock(block) => self.html_block(&block.literal, data.sourcepos),
            NodeValue::FrontMatter(text) => self.front_matter(text, &lines),
            NodeValue::FootnoteDefinition(_) => return,
            NodeValue::LinkReferenceDefinition(definition) => {
                if self.used_labels.contains(&label_key(&definition.label)) {
                    return;
                }
                // Writers use these as comments, such as `[//]: # (Check this)`.
                self.start("p", &format!(" class=\"markdown-source\"{lines}"));
                let (label, url) = (&definition.label, &definition.url);
                self.text(
                    format!("[{label}]: {url} {}", definition.title).trim(),
                    line,
                );
                self.end();
            }
            _ => self.children(node),
        }
        self.html.push('\n');
    }

    fn paragraph(&mut self, node: Node, attributes: &str) {
        self.note_end_tags(node);
        let list = node.parent().and_then(|item| item.parent());
        let is_tight = list
            .is_some_and(|list| matches!(&list.data().value, NodeValue::List(list) if list.tight));
        if is_tight {
            self.children(node);
        } else if self.end_tags.iter().any(|name| harmless::is_block(name)) {
            // A `p` cannot hold a block.
            self.wrap("div", attributes, node);
        } else {
            self.wrap("p", attributes, node);
        }
    }

    fn heading(&mut self, node: Node, level: u8, attributes: &str) {
        self.note_end_tags(node);
        let anchor = self.anchors.anchorize(&plain_text(node));
        let id = attribute("id", &self.id(&anchor));
        self.wrap(self.heading_name(level), &(id + attributes), node);
    }

    /// The question's title is the page's only `h1`, so a file's headings move one level down.
    pub fn heading_name(&self, level: u8) -> &'static str {
        match level + u8::from(self.kind != Kind::Short) {
            ..=2 => "h2",
            3 => "h3",
            4 => "h4",
            5 => "h5",
            _ => "h6",
        }
    }

    fn alert(&mut self, node: Node, alert: &NodeAlert, attributes: &str) {
        let kind = alert.alert_type.default_title();
        let class = format!("markdown-alert markdown-alert--{}", kind.to_lowercase());
        self.start("div", &(attribute("class", &class) + attributes));
        self.start("p", " class=\"markdown-alert__title\" dir=\"auto\"");
        let line = node.data().sourcepos.start.line;
        self.text(kind, line);
        if let Some(title) = &alert.title {
            self.text(&format!(": {title}"), line);
        }
        self.end();
        self.children(node);
        self.end();
    }

    fn list(&mut self, node: Node, list: &NodeList, attributes: &str) {
        match (list.list_type, list.start) {
            (ListType::Bullet, _) => self.wrap("ul", attributes, node),
            (_, 1) => self.wrap("ol", attributes, node),
            (_, start) => self.wrap("ol", &format!(" start=\"{start}\"{attributes}"), node),
        }
    }

    /// The box is not an `input`, since the text may be inside one of the pane's forms.
    fn task(&mut self, node: Node, is_done: bool, attributes: &str) {
        self.start("li", &format!(" class=\"markdown-task\"{attributes}"));
        let state = if is_done { "Done" } else { "Not done" };
        let mark = format!(" class=\"markdown-box\" role=\"img\" aria-label=\"{state}\"");
        self.label("span", &mark, "");
        self.children(node);
        self.end();
    }

    fn table(&mut self, node: Node, alignments: &[TableAlignment], attributes: &str) {
        // A wide table scrolls, which a keyboard can only do once it has the focus.
        self.start("table", &format!(" tabindex=\"0\"{attributes}"));
        self.start("thead", "");
        for (index, row) in node.children().enumerate() {
            if self.is_full() {
                break;
            }
            if index == 1 {
                self.end();
                self.start("tbody", "");
            }
            self.start("tr", &self.lines(row.data().sourcepos));
            for (cell, alignment) in row.children().zip(alignments) {
                let align = match alignment {
                    TableAlignment::None => "",
                    TableAlignment::Left => " align=\"left\"",
                    TableAlignment::Center => " align=\"center\"",
                    TableAlignment::Right => " align=\"right\"",
                };
                self.note_end_tags(cell);
                let is_header = index == 0 && cell.first_child().is_some();
                self.start(if is_header { "th" } else { "td" }, align);
                self.children(cell);
                if cell.next_sibling().is_none() {
                    self.surplus_cells(row, alignments.len());
                }
                self.end();
            }
            self.end();
        }
        self.end();
        self.end();
    }

    /// The parser drops the cells that a row has too many, which a `|` in code often causes.
    fn surplus_cells(&mut self, row: Node, columns: usize) {
        let start = row.data().sourcepos.start;
        let line = self.source.line(start.line);
        let cells = line
            .get(start.column.saturating_sub(1)..)
            .unwrap_or_default()
            .trim();
        let cells = cells.strip_prefix('|').unwrap_or(cells);
        let pipes = cells.match_indices('|').map(|(offset, _)| offset);
        let mut borders = pipes.filter(|offset| !cells[..*offset].ends_with('\\'));
        if let Some(end) = borders.nth(columns.saturating_sub(1)) {
            self.text(cells[end..].trim_end_matches(['|', ' ', '\t']), start.line);
        }
    }
}

/// Each block takes its direction from its first letter. A browser looks for that letter only in
/// children that have no `dir`, so a first child goes without, and follows its parent.
fn direction(node: Node) -> &'static str {
    let is_nested = node.parent().and_then(|parent| parent.parent()).is_some();
    if is_nested && node.previous_sibling().is_none() {
        ""
    } else {
        " dir=\"auto\""
    }
}

/// Labels match whatever their case and spacing.
pub(super) fn label_key(label: &str) -> String {
    let words: Vec<_> = label.split_whitespace().collect();
    words.join(" ").to_lowercase()
}
