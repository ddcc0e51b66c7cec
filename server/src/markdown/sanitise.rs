//! The last check of the HTML. The writer should leave nothing for it to remove, but it also parses
//! the HTML as a browser does, so that no element of a text can close one of the pane's.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use ammonia::Builder;

use super::harmless::{BLOCK_TAGS, INLINE_TAGS};
use super::pictures::is_raster_data;

const ATTRIBUTES: &str = "align alt aria-label class colspan data-lines dir height href id \
    loading open rel role rowspan src start tabindex target title type width";

/// Without `mphantom`, which hides what it holds.
const MATH_TAGS: &str = "math mfrac mi mmultiscripts mn mo mover mpadded mprescripts mroot mrow \
    mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover";

const MATH_ATTRIBUTES: &str = "accent accentunder class display displaystyle form largeop \
    linethickness lspace mathvariant maxsize minsize movablelimits rspace scriptlevel stretchy \
    symmetric width";

static TEXT: LazyLock<Builder> = LazyLock::new(|| {
    let mut sanitiser = allowing(
        &[BLOCK_TAGS, INLINE_TAGS, MATH_TAGS, "button"],
        &[ATTRIBUTES, MATH_ATTRIBUTES],
    );
    sanitiser
        .rm_tags(["h1", "picture", "source"])
        .url_schemes(HashSet::from(["http", "https", "mailto", "data"]))
        .attribute_filter(|_, name, value| is_allowed(name, value).then_some(Cow::Borrowed(value)));
    sanitiser
});

static FORMULA: LazyLock<Builder> = LazyLock::new(|| allowing(&[MATH_TAGS], &[MATH_ATTRIBUTES]));

pub(super) fn clean(html: &str) -> String {
    TEXT.clean(html).to_string()
}

/// Leaves out the ids, links and styles that a formula can ask for.
pub(super) fn clean_formula(mathml: &str) -> String {
    FORMULA.clean(mathml).to_string()
}

fn allowing(tags: &[&'static str], attributes: &[&'static str]) -> Builder<'static> {
    let names = |lists: &[&'static str]| lists.iter().flat_map(|list| list.split(' ')).collect();
    let mut sanitiser = Builder::default();
    sanitiser
        .tags(names(tags))
        .generic_attributes(names(attributes))
        .tag_attributes(HashMap::new())
        .link_rel(None);
    sanitiser
}

fn is_allowed(attribute: &str, value: &str) -> bool {
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| value.starts_with(start));
    match attribute {
        "href" => starts_with_any(&["#md-", "http://", "https://", "mailto:"]),
        "id" => value.starts_with("md-"),
        "src" if value.starts_with("data:") => {
            is_raster_data(value) || value.starts_with(super::diagram::URL_START)
        }
        _ => true,
    }
}
