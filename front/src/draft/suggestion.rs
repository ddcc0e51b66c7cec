//! The agent's defaults, exactly as their controls report them.

use ask_user_shared::{Field, FieldKind};

use super::{Edits, TICKED, moment, value_control, zone_control};
use crate::words::{json_text, printable};

/// The controls of the field at this position. One with no default has no values.
pub(super) fn suggested_controls(index: usize, field: &Field) -> Edits {
    let control = value_control(index);
    let mut controls = Edits::new();
    if let FieldKind::Datetime(settings) = &field.kind {
        let zone = settings.default_value.as_deref().map(moment::zone_of);
        controls.insert(zone_control(&control), zone.into_iter().collect());
    }
    let mut values = suggestion(field);
    values.retain(|value| !value.is_empty());
    controls.insert(control, values);
    controls
}

/// The values that a field's control has for the agent's default.
fn suggestion(field: &Field) -> Vec<String> {
    let positions = |values: &[String]| {
        let suggested = field
            .options()
            .iter()
            .enumerate()
            .filter(|(_, option)| values.contains(&option.value));
        suggested
            .map(|(position, _)| position.to_string())
            .collect()
    };
    let lines = |text: &String| printable(text).replace("\r\n", "\n").replace('\r', "\n");
    match &field.kind {
        FieldKind::Text(settings) => settings
            .default_value
            .iter()
            .map(|text| lines(text).replace('\n', " "))
            .collect(),
        FieldKind::Textarea(settings) => settings.default_value.iter().map(lines).collect(),
        FieldKind::Select(settings) | FieldKind::Radio(settings) => {
            positions(settings.default_value.as_slice())
        }
        FieldKind::Multiselect(settings) => {
            positions(settings.default_value.as_deref().unwrap_or_default())
        }
        FieldKind::Checkbox(settings) if settings.default_value == Some(true) => {
            vec![TICKED.into()]
        }
        FieldKind::Number(settings) => settings
            .default_value
            .iter()
            .map(ToString::to_string)
            .collect(),
        FieldKind::Date(settings) => settings.default_value.iter().cloned().collect(),
        FieldKind::Datetime(settings) => settings
            .default_value
            .iter()
            .map(|text| moment::local_part(text))
            .collect(),
        FieldKind::Time(settings) => settings
            .default_value
            .iter()
            .map(|text| moment::clock_part(text))
            .collect(),
        FieldKind::List(settings) => settings
            .default_value
            .iter()
            .map(|items| lines(&items.join("\n")))
            .collect(),
        FieldKind::Json(settings) => settings
            .default_value
            .iter()
            .map(|value| lines(&json_text(value)))
            .collect(),
        _ => Vec::new(),
    }
}
