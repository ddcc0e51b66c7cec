//! Walks an expanded schema, and makes a field of each property and a group of each nested object.

use std::collections::HashSet;

use heck::ToSnakeCase;
use serde_json::Value;

use super::controls::Control;
use super::members::members;
use super::shape::Shape;
use super::{LIMITS, Schema};
use crate::form::source::Slot;
use crate::input::object::check_text_length;
use crate::{Field, Group, Issue, is_unanswered};

/// How many levels of objects, counting the root, get fields. Those below get a JSON box.
const MAX_LEVELS: usize = 4;

pub(super) struct Translation {
    pub fields: Vec<Field>,
    pub root: Slot,
}

/// `current` is an instance that is to be edited. `None` if the object has nothing to fill in.
pub(super) fn translate(
    schema: Schema,
    current: Option<&Value>,
    path: &str,
) -> Result<Option<Translation>, Issue> {
    let mut shape = Shape::new(schema);
    shape.is_nullable = false;
    let is_object = |shape: &Shape| shape.types().contains(&"object");
    if !is_object(&shape) && !shape.branches.iter().any(is_object) && shape.has("type") {
        return Err(Issue::new(
            path,
            "Must describe an object. Make what you ask for one of its properties.",
        ));
    }
    let top_names: HashSet<String> = members(&shape, current)
        .into_iter()
        .map(|(key, _)| key)
        .collect();
    if top_names.len() > LIMITS.fields && current.is_none() {
        let message = format!(
            "Has more than {} properties. Ask for fewer at once.",
            LIMITS.fields
        );
        return Err(Issue::new(path, message));
    }
    let takes_other_keys = shape.has("patternProperties")
        || (shape.has("additionalProperties")
            && !Shape::of(shape.get("additionalProperties")).allows_nothing());
    if top_names.is_empty() && shape.branches.is_empty() && !takes_other_keys {
        return Ok(None);
    }
    let root = Place {
        key: String::new(),
        name: "value".into(),
        path: path.into(),
        depth: 0,
        is_required: true,
        is_in_optional_group: false,
        is_conditional: false,
        group: None,
        given: current,
    };
    // If there are too many fields, the deepest groups become JSON boxes.
    let mut levels = MAX_LEVELS;
    loop {
        let mut builder = Builder {
            fields: Vec::new(),
            names: top_names.clone(),
            levels,
            is_editing: current.is_some(),
        };
        let root = builder.add(&shape, &root)?;
        if builder.fields.len() <= LIMITS.fields {
            return Ok(Some(Translation {
                fields: builder.fields,
                root,
            }));
        }
        levels -= 1;
    }
}

/// Where a value is in the instance, and in the form.
struct Place<'a> {
    key: String,
    /// The keys from the root, with dots between them.
    name: String,
    /// In the caller's input.
    path: String,
    depth: usize,
    is_required: bool,
    /// Whether an object that holds it may be left empty as a whole.
    is_in_optional_group: bool,
    /// Whether the person may have to leave it out, because of another property.
    is_conditional: bool,
    group: Option<Group>,
    /// Its part of the instance that is edited, or of an outer object's default.
    given: Option<&'a Value>,
}

struct Builder {
    fields: Vec<Field>,
    /// The names of the root's properties, and of the other fields so far.
    names: HashSet<String>,
    levels: usize,
    is_editing: bool,
}

impl Builder {
    fn add(&mut self, shape: &Shape, place: &Place) -> Result<Slot, Issue> {
        // A default would fill an optional group that the person means to leave empty.
        let default = Some(shape.get("default")).filter(|_| !place.is_in_optional_group);
        let suggestion = place.given.or(default).filter(|value| !value.is_null());
        let mut slot = Slot {
            key: place.key.clone(),
            required: place.is_required,
            empty: shape
                .is_nullable
                .then_some(Value::Null)
                .into_iter()
                .collect(),
            ..Slot::default()
        };
        let members = members(shape, suggestion.filter(|_| self.is_editing));
        let is_group = shape.types() == ["object"]
            && shape.listed_values().is_none()
            && shape.properties().next().is_some()
            && shape.count("minProperties") <= Some(members.len() as u64)
            && (shape.required().next().is_some()
                || members.iter().any(|(_, member)| !member.allows_nothing()))
            && suggestion.is_none_or(Value::is_object);
        if is_group && place.depth < self.levels {
            slot.members = self.add_group(shape, members, place, suggestion)?;
        } else {
            self.add_field(shape, place, suggestion, &mut slot)?;
        }
        Ok(slot)
    }

    fn add_group(
        &mut self,
        shape: &Shape,
        members: Vec<(String, Shape)>,
        place: &Place,
        suggestion: Option<&Value>,
    ) -> Result<Vec<Slot>, Issue> {
        let required: HashSet<&str> = shape.required().collect();
        let is_optional = !place.is_required || shape.is_nullable;
        let mut group = None;
        if place.depth > 0 {
            let needed = members
                .iter()
                .filter(|(key, member)| required.contains(key.as_str()) && !member.is_nullable);
            let needed: Vec<String> = needed.map(|(key, member)| label(key, member)).collect();
            group = Some(heading(shape, place, is_optional, &needed)?);
        }
        let mut slots = Vec::new();
        for (key, member) in &members {
            let inner = Place {
                key: key.clone(),
                name: if place.depth == 0 {
                    key.clone()
                } else {
                    format!("{}.{key}", place.name)
                },
                path: format!("{}.properties.{key}", place.path),
                depth: place.depth + 1,
                is_required: required.contains(key.as_str()),
                is_in_optional_group: place.is_in_optional_group || is_optional,
                is_conditional: shape.has_conditions(),
                group: group.clone(),
                given: suggestion.and_then(|object| object.get(key)),
            };
            if !member.allows_nothing() || (self.is_editing && inner.given.is_some()) {
                slots.push(self.add(member, &inner)?);
            } else if inner.is_required {
                return Err(Issue::new(inner.path, "Is required, but allows no value."));
            }
        }
        Ok(slots)
    }

    fn add_field(
        &mut self,
        shape: &Shape,
        place: &Place,
        suggestion: Option<&Value>,
        slot: &mut Slot,
    ) -> Result<(), Issue> {
        // A checkbox always has a value, so it must start from one and never need to be left out.
        let may_be_checkbox = suggestion.is_some_and(Value::is_boolean)
            && !place.is_required
            && !shape.is_nullable
            && !place.is_in_optional_group
            && !place.is_conditional;
        let control = Control::of(shape, &place.key, suggestion, may_be_checkbox);
        let mut control = control.map_err(|fault| Issue::new(&place.path, fault))?;
        // An argument must be shown as it is, even if it breaks the schema.
        if self.is_editing
            && !control.has_suggestion
            && place.given.is_some_and(|value| !is_unanswered(value))
        {
            control = Control::json(shape, place.given);
        }
        let may_be_empty = shape.is_nullable || control.empty.as_ref().is_some_and(Value::is_array);
        slot.field = Some(self.fields.len());
        slot.choices = control.choices;
        slot.empty.extend(control.empty);

        let is_required = place.is_required && !may_be_empty && !place.is_in_optional_group;
        let is_whole = place.depth == 0;
        let field = Field {
            name: self.claim_name(place),
            label: if is_whole {
                "Your answer".into()
            } else {
                checked_label(shape, place)?
            },
            required: is_required.then_some(true),
            help_text: if is_whole {
                None
            } else {
                help_text(shape, place)?
            },
            group: place.group.clone(),
            kind: control.kind,
        };
        self.fields.push(field);
        Ok(())
    }

    /// A property of the root keeps its name.
    fn claim_name(&mut self, place: &Place) -> String {
        let mut name = place.name.clone();
        while place.depth > 1 && !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// `needed` holds the labels of the properties that the object requires.
fn heading(
    shape: &Shape,
    place: &Place,
    is_optional: bool,
    needed: &[String],
) -> Result<Group, Issue> {
    let own = checked_label(shape, place)?;
    let mut lines: Vec<String> = help_text(shape, place)?.into_iter().collect();
    if (is_optional || place.is_in_optional_group) && !needed.is_empty() {
        lines.push(format!(
            "Leave all of this empty, or fill in at least: {}.",
            needed.join(", ")
        ));
    }
    Ok(Group {
        label: match &place.group {
            Some(outer) => format!("{} › {own}", outer.label),
            None => own,
        },
        help_text: (!lines.is_empty()).then(|| lines.join("\n")),
    })
}

/// Its title, or else its key in words: `retry_count` becomes "Retry count".
fn label(key: &str, shape: &Shape) -> String {
    if let Some(title) = shape.text("title").or(shape.text("label")) {
        return title.into();
    }
    let is_identifier = key
        .chars()
        .all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    let words = key.to_snake_case().replace('_', " ");
    let mut letters = words.chars();
    match letters.next() {
        Some(first) if is_identifier => first.to_uppercase().chain(letters).collect(),
        _ => key.into(),
    }
}

fn checked_label(shape: &Shape, place: &Place) -> Result<String, Issue> {
    check_text_length(&label(&place.key, shape), LIMITS.label)
        .map_err(|fault| Issue::new(format!("{}.title", place.path), fault))
}

fn help_text(shape: &Shape, place: &Place) -> Result<Option<String>, Issue> {
    let text = shape
        .text("description")
        .or(shape.text("helpText"))
        .map(|text| check_text_length(text, LIMITS.help));
    text.transpose()
        .map_err(|fault| Issue::new(format!("{}.description", place.path), fault))
}
