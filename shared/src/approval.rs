//! An approval: a question whose subject is one action, which a person allows or denies.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::form::source::Slot;
use crate::form::value::depth;
use crate::limits::{MAX_ARGUMENTS_BYTES, MAX_JSON_DEPTH};
use crate::number::has_rounded_integer;
use crate::{Form, FormSchema, Issue, Reply, Values};

/// The action that an agent wants to take.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Approval {
    /// The tool or program that would run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// What it would run with, by name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub arguments: Option<Values>,
    /// Whether the person may change the arguments before approving.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub editable: bool,
    /// The files that it would change. Only a relayed prompt has these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FileChange>,
    /// The names of the arguments in the caller's order, unless that is the alphabet's.
    #[serde(
        rename = "argumentOrder",
        default,
        skip_serializing_if = "Vec::is_empty"
    )]
    pub argument_order: Vec<String>,
    /// The fields in which the arguments are edited, if the caller gave their JSON Schema.
    #[serde(
        rename = "argumentsForm",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    pub arguments_form: Option<FormSchema>,
}

/// How an action would change one file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct FileChange {
    /// The file, with a note if it is new, deleted or moved.
    pub path: String,
    /// The hunks of a unified diff, without the lines that name the file.
    pub diff: String,
}

impl FileChange {
    /// The change that `diff` makes to the file at `path`.
    pub fn new(path: String, diff: String) -> Self {
        Self { path, diff }
    }
}

impl Approval {
    /// The form that is answered: a `verdict` and a `comment`.
    pub fn form(title: String, context: Option<String>) -> Form {
        let schema = FormSchema::verdict([("approve", "Approve"), ("deny", "Deny")]);
        Form {
            title,
            context,
            schema,
        }
    }

    /// `arguments` in the caller's order. Any that the caller did not give come last.
    #[doc(hidden)]
    pub fn in_order(&self, arguments: &Values) -> Map<String, Value> {
        let given = self
            .argument_order
            .iter()
            .filter_map(|name| arguments.get_key_value(name));
        // A key that comes again keeps its first place.
        given
            .chain(arguments)
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    }

    /// The action with all its keys sorted, so that their order changes no fingerprint.
    #[doc(hidden)]
    pub fn sorted(&self) -> Self {
        let mut sorted = self.clone();
        sorted.argument_order.clear();
        for value in sorted.arguments.iter_mut().flat_map(Values::values_mut) {
            value.sort_all_objects();
        }
        // The fields follow from the arguments and their schema.
        if let Some(form) = &mut sorted.arguments_form {
            form.fields.clear();
            if let Some(source) = &mut form.source {
                source.root = Slot::default();
            }
        }
        sorted
    }

    /// Checks a reply's arguments, and leaves them in it only if they are an approved edit.
    pub fn check(&self, reply: &mut Reply) -> Result<(), Issue> {
        let Some(edited) = reply.arguments.take() else {
            return Ok(());
        };
        if !reply.approves() || edited == self.arguments.clone().unwrap_or_default() {
            return Ok(());
        }
        if !self.editable {
            let message = "These arguments cannot be edited. Approve them as they are, or deny.";
            return Err(Issue::new("arguments", message));
        }
        check_arguments(&edited).map_err(|message| Issue::new("arguments", message))?;
        reply.arguments = Some(edited);
        Ok(())
    }
}

pub(crate) fn check_arguments(arguments: &Values) -> Result<(), String> {
    let size = |(name, value): (&String, &Value)| name.len() + value.to_string().len();
    let bytes: usize = arguments.iter().map(size).sum();
    if bytes > MAX_ARGUMENTS_BYTES {
        return Err(format!(
            "Is {bytes} bytes as compact JSON; the limit is {MAX_ARGUMENTS_BYTES}. Shorten it."
        ));
    }
    if arguments
        .values()
        .any(|value| depth(value) > MAX_JSON_DEPTH)
    {
        return Err(format!(
            "Is nested more than {MAX_JSON_DEPTH} deep. Flatten it."
        ));
    }
    match arguments
        .iter()
        .find(|(_, value)| has_rounded_integer(value))
    {
        Some((name, _)) => Err(format!(
            "{name:?} holds a number that is too large to be kept exactly. Give it as a string."
        )),
        None => Ok(()),
    }
}
