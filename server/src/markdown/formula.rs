//! Typesets formulas as MathML, which a browser shows without a script or a font of ours.

use std::sync::LazyLock;

use comrak::Node;
use comrak::nodes::{NodeMath, NodeValue};
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

use super::sanitise;
use super::tags::{Piece, pieces};
use super::writer::{MAX_DEPTH, Writer};

/// The converter recurses, at worst once for each byte. Its stack has room for that.
const MAX_FORMULA_BYTES: usize = 2_000;
const STACK_BYTES: usize = 128 * 1024 * 1024;

static CONVERTER: LazyLock<Option<LatexToMathML>> =
    LazyLock::new(|| LatexToMathML::new(MathCoreConfig::default()).ok());

impl Writer<'_> {
    /// Returns whether the formula was typeset. If not, nothing is written.
    pub fn formula(&mut self, latex: &str, is_block: bool) -> bool {
        if self.budget.is_spent() {
            return false;
        }
        let Some(mathml) = typeset(latex, is_block) else {
            return false;
        };
        let html = match is_block {
            true => format!("<span class=\"markdown-formula\" tabindex=\"0\">{mathml}</span>"),
            false => mathml,
        };
        let is_paid = self.afford(html.len());
        if is_paid {
            self.html += &html;
        }
        is_paid
    }
}

fn typeset(latex: &str, is_block: bool) -> Option<String> {
    // A `%` begins a comment, which would vanish. It is more often meant as "per cent".
    if latex.len() > MAX_FORMULA_BYTES || latex.replace("\\%", "").contains('%') {
        return None;
    }
    let display = match is_block {
        true => MathDisplay::Block,
        false => MathDisplay::Inline,
    };
    let convert = || {
        let converted = CONVERTER.as_ref()?.convert_with_local_state(latex, display);
        Some(converted.ok()?.mathml)
    };
    let mathml = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, convert).ok()?.join().ok()?
    })?;
    // The target of a link would vanish too.
    if latex.contains("\\href") || depth(&mathml) > MAX_DEPTH {
        return None;
    }
    // The pane's policy allows no `style`, so the alignment of cells becomes a class.
    let mut mathml = mathml;
    for side in ["left", "right"] {
        let styled = format!("<mtd style=\"text-align: {side}");
        mathml = mathml.replace(&styled, &format!("<mtd class=\"markdown-{side}\" style=\""));
    }
    Some(sanitise::clean_formula(&mathml))
}

fn depth(mathml: &str) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    for piece in pieces(mathml) {
        match piece {
            Piece::Tag(tag) if tag.is_end => depth = depth.saturating_sub(1),
            Piece::Tag(tag) if !tag.source.ends_with("/>") => depth += 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Whether what the parser took for a formula was meant as one. Prices and variables of the shell
/// have dollar signs too, and `\[` is also an escaped bracket.
pub(super) fn is_meant(node: Node) -> bool {
    let NodeValue::Math(math) = &node.data().value else {
        return false;
    };
    let latex = math.literal.as_str();
    if latex.contains('`') || latex.contains("](") || latex.contains("**") {
        return false;
    }
    let before = neighbour(node.previous_sibling(), |text| text.chars().next_back());
    let after = neighbour(node.next_sibling(), |text| text.chars().next());
    let has_signs = latex.contains(['\\', '^', '_', '=', '+', '<', '>']);
    match (math.latex, math.display_math) {
        (true, true) => has_signs && before.is_none() && after.is_none(),
        (true, false) => has_signs || !latex.split(|c: char| !c.is_alphabetic()).any(is_word),
        (false, true) => true,
        (false, false) => {
            let is_in_word = |c: Option<char>| c.is_some_and(|c| c.is_ascii_alphanumeric());
            // As in `${a}:${b}` and `$(a)/$(b)`.
            let begins_variable = matches!(after, Some('{' | '(' | '_'));
            !is_in_word(before) && !is_in_word(after) && !begins_variable
        }
    }
}

fn is_word(letters: &str) -> bool {
    letters.len() > 2
}

/// One character of a neighbouring node, if that is text.
fn neighbour(node: Option<Node>, pick: impl Fn(&str) -> Option<char>) -> Option<char> {
    match &node?.data().value {
        NodeValue::Text(text) => pick(text),
        _ => None,
    }
}

/// The formula with the signs around it.
pub(super) fn as_written(math: &NodeMath) -> String {
    let (start, end) = match (math.latex, math.display_math) {
        (true, true) => ("\\[", "\\]"),
        (true, false) => ("\\(", "\\)"),
        (false, true) => ("$$", "$$"),
        (false, false) if math.dollar_math => ("$", "$"),
        (false, false) => ("$`", "`$"),
    };
    format!("{start}{}{end}", math.literal)
}
