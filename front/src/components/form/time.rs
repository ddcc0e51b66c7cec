//! The controls for a time of day, and for a date and time with its zone.

use ask_user_shared::{Field, TimeField};

use super::field::Control;
use crate::draft::moment::{UTC, offset_text, zone_of};
use crate::draft::{offset_control, zone_control};
use crate::markup::prelude::*;
use crate::words::printable;

pub(super) fn clock(control: &Control) -> AnyView {
    input(control, "time", None)
}

pub(super) fn moment(control: &Control, field: &Field, settings: &TimeField) -> AnyView {
    keep_offset(control);
    let draft = control.state.draft;
    let zone_name = zone_control(&control.name);
    let chosen = draft.initial.read_value().text(&zone_name).to_owned();
    let mut zones = vec![
        (String::new(), "My time zone".to_owned()),
        (UTC.into(), "UTC".into()),
    ];
    let suggested = settings
        .default_value
        .as_deref()
        .map(zone_of)
        .filter(|zone| zone != UTC);
    zones.extend(suggested.map(|zone| (zone.clone(), format!("UTC{zone}"))));
    let options = zones.into_iter().map(|(value, label)| {
        let is_selected = value == chosen;
        view! { <option value=value selected=is_selected>{label}</option> }
    });
    let name = control.name.clone();
    let zone = zone_name.clone();
    let reading = move || {
        let draft = draft.values.read();
        let moment = draft
            .moment(&name)
            .ok()
            .filter(|_| draft.text(&zone) != UTC)?;
        let plain = moment
            .replace(":00Z", "")
            .replace('T', " ")
            .replace('Z', "");
        Some(format!("That is {plain} UTC."))
    };
    view! {
        <div class="input-row">
            // Without a last day, browsers take years of six digits.
            {input(control, "datetime-local", Some("9999-12-31T23:59"))}
            <select name=zone_name class="input input--menu" aria-label=format!("Time zone of {}", printable(field.caption()))>
                {options.collect_view()}
            </select>
        </div>
        <p class="field__help" aria-live="polite">{reading}</p>
    }
}

/// Saves this browser's offset for what is typed. So the draft means the same moment on a device in
/// another zone.
fn keep_offset(control: &Control) {
    let draft = control.state.draft;
    let name = control.name.clone();
    effect(move || {
        let values = draft.values.get();
        let typed = values.text(&name);
        let is_local = values.text(&zone_control(&name)).is_empty();
        if is_local && typed.contains('T') && values.text(&offset_control(&name)) != typed {
            let minutes_behind = js_sys::Date::new(&typed.into()).get_timezone_offset();
            let offset = offset_text(-minutes_behind as i32);
            draft.save_typed(&offset_control(&name), &[typed.into(), offset]);
        }
    });
}

fn input(control: &Control, kind: &'static str, max: Option<&'static str>) -> AnyView {
    let has_seconds = control.suggested().concat().matches(':').count() > 1;
    view! {
        <input
            type=kind
            id=control.name.clone()
            name=control.name.clone()
            class="input input--time"
            step=has_seconds.then_some("1")
            max=max
            value=control.initial().concat()
            required=control.is_required
            aria-invalid=control.invalid()
            aria-describedby=control.described_by()
        />
    }
}
