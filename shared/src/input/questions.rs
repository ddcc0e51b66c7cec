//! Reads a plain list of questions, and builds the one form that asks them all.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::field::{claim_value, read_option};
use super::object::{Issues, Object, check_text_length};
use super::{check_size, read_input};
use crate::limits::Version;
use crate::{
    Choice, ChoiceField, Field, FieldKind, Form, FormInput, FormSchema, Issue, MultiselectField,
    TextField,
};

const VERSION: Version = Version::Two;

/// What still reads as a heading. A longer message becomes the context.
const MAX_TITLE_CHARS: usize = 140;

impl FormInput {
    /// Reads `{message?, questions: [{question, choices?, multiSelect?, helpText?}], session?,
    /// timeoutMs?}`. The fields are named `q1`, `q2` and so on. Each may be skipped, and each list
    /// of choices has Other, unless its `required` or `allowOther` says otherwise.
    pub fn read_questions(input: &Value) -> Result<Self, Vec<Issue>> {
        read_input(input, |object| {
            let form = read_form(object);
            Some(Self {
                is_question_list: true,
                ..Self::with_options(form, object)?
            })
        })
    }
}

fn read_form(object: &mut Object) -> Option<Form> {
    let message = object
        .text("message", VERSION.limits().text)
        .filter(|text| !text.trim().is_empty());
    let mut count = 0;
    let fields = object
        .require("questions", "a list of {question, choices?}")
        .objects("questions", (1, VERSION.limits().fields), |question| {
            count += 1;
            read_question(question, format!("q{count}"))
        })?;
    let (title, context) = match message {
        Some(message) if as_title(&message) == message.trim() => (as_title(&message), None),
        message => match fields.len().checked_sub(1)? {
            0 => (as_title(&fields.first()?.label), message),
            more => (
                format!("{} (and {more} more)", as_title(&fields.first()?.label)),
                message,
            ),
        },
    };
    let schema = FormSchema::of(fields);
    check_size(object, "questions", &json!(schema), VERSION);
    Some(Form {
        title,
        context,
        schema,
    })
}

/// The first line, cut to length. The whole text is always shown elsewhere.
pub(crate) fn as_title(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    match line.char_indices().nth(MAX_TITLE_CHARS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.into(),
    }
}

fn read_question(mut object: Object, name: String) -> Option<Field> {
    let limits = VERSION.limits();
    let label = object
        .require("question", "the text that the person reads")
        .text("question", limits.label);
    if label.as_ref().is_some_and(|label| label.trim().is_empty()) {
        object.add_issue("question", "Is blank. Give the text that the person reads.");
    }
    let issues = object.issues;
    let mut values = HashSet::new();
    let options = object.items("choices", (0, limits.options), |item, path| {
        read_choice(item, path, issues, &mut values)
    });
    let is_multiselect = object.flag("multiSelect");
    let help_text = object.text("helpText", limits.help);
    let required = object.flag("required");
    let allow_other = object.flag("allowOther").or(Some(true));
    object.close();
    let kind = match options.filter(|options| !options.is_empty()) {
        None => FieldKind::Textarea(TextField::default()),
        Some(options) if is_multiselect == Some(true) => FieldKind::Multiselect(MultiselectField {
            options,
            allow_other,
            min_selections: None,
            max_selections: None,
            default_value: None,
        }),
        Some(options) => FieldKind::Radio(ChoiceField {
            options,
            allow_other,
            default_value: None,
        }),
    };
    Some(Field {
        name,
        label: label?,
        required,
        help_text,
        group: None,
        kind,
    })
}

/// A choice is its text, or an option as a form has it.
fn read_choice(
    item: &Value,
    path: String,
    issues: &Issues,
    values: &mut HashSet<String>,
) -> Option<Choice> {
    let Some(text) = item.as_str() else {
        return read_option(Object::open(item, path, issues)?, VERSION, values);
    };
    let checked = check_text_length(text, VERSION.limits().label)
        .and_then(|label| claim_value(text, values).map(|()| label));
    let label = checked.map_err(|message| issues.add(path, message)).ok()?;
    Some(Choice {
        value: label.clone(),
        label,
        description: None,
        preview: None,
        recommended: None,
    })
}
