//! Reads the XML in which some models write their tool calls, where it has leaked into a key or a
//! value.

use std::collections::HashSet;

use super::limits::MAX_ITEMS;

/// The tags of a call itself.
const CALL_TAGS: [&str; 8] = [
    "arg_key",
    "arg_value",
    "parameter",
    "invoke",
    "function",
    "function_calls",
    "tool_call",
    "tool_use",
];

/// The tags that stand for one item of a list.
const ITEM_TAGS: [&str; 6] = ["question", "suggest", "item", "option", "choice", "li"];

/// The parameters that hold a question's substance. Only one of these is taken for a leak if no
/// closing tag comes before it, or if no tag of a call is near.
const MAIN_PARAMETERS: [&str; 8] = [
    "schema",
    "fields",
    "questions",
    "options",
    "choices",
    "follow_up",
    "context",
    "arguments",
];

/// The keys whose text cannot be meant to end in a closing tag of their own name.
const PROSE_KEYS: [&str; 3] = ["context", "message", "question"];

const MAX_TAG_BYTES: usize = 200;

/// No tool has more.
const MAX_PARAMETERS: usize = 20;

struct Tag<'a> {
    start: usize,
    end: usize,
    /// Without any namespace.
    name: &'a str,
    is_closing: bool,
    /// The name in `<parameter name="…">`.
    parameter: Option<&'a str>,
}

fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    text.match_indices('<').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = rest
            .bytes()
            .take(MAX_TAG_BYTES)
            .position(|byte| byte == b'>' || byte == b'<')?;
        let inside = rest[..=length].strip_suffix('>')?;
        let name = inside
            .trim_start_matches('/')
            .split([' ', '='])
            .next()?
            .rsplit([':', '｜'])
            .next()?;
        name.starts_with(char::is_alphabetic).then(|| Tag {
            start,
            end: start + length + 2,
            name,
            is_closing: inside.starts_with('/'),
            parameter: parameter_name(inside),
        })
    })
}

/// The name in `parameter name="title"` or `parameter=title`, with or without angle brackets.
pub(super) fn parameter_name(text: &str) -> Option<&str> {
    // Every key of every input gets here, and this search is much the quicker one.
    if !text.contains('=') {
        return None;
    }
    let (before, after) = text.split_once("parameter")?;
    let name = after.strip_prefix(" name=").or(after.strip_prefix('='))?;
    // One model adds whether the value is a string.
    let name = name
        .split(" string=")
        .next()?
        .trim_end_matches('>')
        .trim_matches(['"', '\'']);
    let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_word && (matches!(before, "" | "<") || before.ends_with([':', '｜']))).then_some(name)
}

/// A value whose end was missed, so that the rest of the call follows in it.
pub(super) struct Leak<'a> {
    /// The value itself.
    pub text: &'a str,
    pub first_tag: &'a str,
    /// The name and the text of each parameter that follows.
    pub parameters: Vec<(&'a str, &'a str)>,
    /// Whether it closes a call that it never opened, as no document would.
    pub is_certain: bool,
    pub has_second_call: bool,
}

impl<'a> Leak<'a> {
    /// `None` unless all of `text` from some tag on is such markup. Markup that the text opens
    /// itself, or quotes as code, is its subject.
    pub fn find(key: &str, text: &'a str) -> Option<Self> {
        let mut tags = tags(text);
        let first = first_stray_tag(key, text, &mut tags)?;
        let before = &text[..first.start];
        let mut leak = Self {
            text: before,
            first_tag: &text[first.start..first.end],
            parameters: Vec::new(),
            is_certain: false,
            has_second_call: false,
        };
        let starts_by_closing = first.is_closing;
        let mut has_call_tag = false;
        let mut open = None;
        let mut position = first.start;
        for tag in std::iter::once(first).chain(tags) {
            let is_call_tag = CALL_TAGS.contains(&tag.name);
            let between = &text[position..tag.start];
            match open {
                Some(name) if is_call_tag || (tag.is_closing && tag.name == name) => {
                    leak.parameters.push((name, between))
                }
                Some(_) => continue,
                None if between.trim().is_empty() => {}
                None => return None,
            }
            has_call_tag |= is_call_tag;
            leak.has_second_call |= is_call_tag
                && !tag.is_closing
                && tag.parameter.is_none()
                && !tag.name.starts_with("arg_");
            open = (!tag.is_closing).then(|| tag.parameter.unwrap_or(tag.name));
            position = tag.end;
        }
        match open {
            Some(name) => leak.parameters.push((name, &text[position..])),
            None if text[position..].trim().is_empty() => {}
            None => return None,
        }
        // Without a call's own tags, it may be a piece of HTML: "</title><body>".
        let has_main_parameter = leak
            .parameters
            .iter()
            .any(|(name, _)| MAIN_PARAMETERS.contains(name));
        let is_only_closing_tag =
            PROSE_KEYS.contains(&key) && text[before.len()..].trim_end() == leak.first_tag;
        if !(has_call_tag || has_main_parameter || is_only_closing_tag) {
            return None;
        }
        leak.pair_keys_with_values();
        leak.is_certain = has_call_tag && starts_by_closing;
        leak.has_second_call |= leak.parameters.len() > MAX_PARAMETERS;

        // A sentence may end in a tag: "Add the missing </title>".
        let is_in_sentence =
            leak.parameters.is_empty() && (before.is_empty() || before.ends_with(' '));
        let is_in_code = before.matches('`').count() % 2 == 1;
        (!is_in_sentence && !is_in_code).then_some(leak)
    }

    /// For a model that writes a parameter as an `<arg_key>` and an `<arg_value>`.
    fn pair_keys_with_values(&mut self) {
        let mut key = None;
        self.parameters.retain_mut(|(name, text)| match *name {
            "arg_key" => {
                key = Some(*text);
                false
            }
            _ => {
                *name = key.take().unwrap_or(name);
                true
            }
        });
    }

    /// What to tell the caller if it cannot be repaired.
    pub fn cause(&self) -> String {
        format!(
            "Ends in the markup of a tool call, from character {} on: {}. Send it again without those tags.",
            self.text.chars().count() + 1,
            self.first_tag
        )
    }
}

/// The first tag that ends the value of `key`, or starts another parameter on a new line.
fn first_stray_tag<'a>(
    key: &str,
    text: &str,
    tags: &mut impl Iterator<Item = Tag<'a>>,
) -> Option<Tag<'a>> {
    let mut opened = HashSet::new();
    for tag in tags {
        let is_main = tag
            .parameter
            .is_some_and(|name| MAIN_PARAMETERS.contains(&name));
        if is_main && opened.is_empty() && text[..tag.start].ends_with('\n') {
            return Some(tag);
        }
        if !tag.is_closing {
            opened.insert(tag.name);
        } else if (tag.name == key || CALL_TAGS.contains(&tag.name)) && !opened.contains(tag.name) {
            return Some(tag);
        }
    }
    None
}

/// The items of a text that is nothing but `<suggest>a</suggest><suggest>b</suggest>`, or the like.
/// The error is for one that starts so, and breaks off.
pub(super) fn listed_items(text: &str) -> Result<Option<Vec<&str>>, String> {
    let mut tags = tags(text).filter(|tag| ITEM_TAGS.contains(&tag.name));
    let mut items = Vec::new();
    let mut position = 0;
    while let Some(opening) = tags.next()
        && !opening.is_closing
        && text[position..opening.start].trim().is_empty()
        && let Some(closing) = tags.next()
        && closing.is_closing
        && closing.name == opening.name
    {
        items.push(text[opening.end..closing.start].trim());
        position = closing.end;
        if items.len() > MAX_ITEMS {
            return Err(format!(
                "Is a list of more than {MAX_ITEMS} tags. Send fewer."
            ));
        }
    }
    match items.len() {
        0 => Ok(None),
        _ if text[position..].trim().is_empty() => Ok(Some(items)),
        count => Err(format!(
            "Is a list of tags that is cut off or broken after item {count}. Send all of it, as a JSON list."
        )),
    }
}
