//! The forms that ask for one of two verdicts.

use super::{Choice, ChoiceField, Field, FieldKind, FormSchema, TextField};

impl FormSchema {
    /// A required `verdict`, whose options are given as value and label, and a `comment`.
    pub(crate) fn verdict(options: [(&str, &str); 2]) -> Self {
        let verdict = Field {
            name: "verdict".into(),
            label: "Verdict".into(),
            required: Some(true),
            help_text: None,
            group: None,
            kind: radio(options),
        };
        let comment = Field {
            name: "comment".into(),
            label: "Comment".into(),
            required: None,
            help_text: None,
            group: None,
            kind: FieldKind::Textarea(TextField::default()),
        };
        Self::of(vec![verdict, comment])
    }

    /// Whether this is the form of `ask-user ask --confirm`: one plain choice of Yes or No, in a
    /// field named `answer`.
    pub fn is_confirmation(&self) -> bool {
        let [field] = self.fields.as_slice() else {
            return false;
        };
        field.name == "answer"
            && field.label == "Your answer"
            && field.is_required()
            && field.help_text.is_none()
            && self.source.is_none()
            && field.kind == radio([("yes", "Yes"), ("no", "No")])
    }
}

pub(crate) fn radio<'a>(options: impl IntoIterator<Item = (&'a str, &'a str)>) -> FieldKind {
    let choice = |(value, label): (&str, &str)| Choice {
        value: value.into(),
        label: label.into(),
        description: None,
        preview: None,
        recommended: None,
    };
    FieldKind::Radio(ChoiceField {
        options: options.into_iter().map(choice).collect(),
        allow_other: None,
        default_value: None,
    })
}
