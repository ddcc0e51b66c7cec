//! Translates between the controls of a date and time, and RFC 3339.

use ask_user_shared::to_utc;

use super::{Draft, offset_control, zone_control};

/// The zone control's value for UTC.
pub(crate) const UTC: &str = "Z";

/// A time of day as its control reports it: with no zone, no fraction, and no seconds if they are 0.
pub(super) fn clock_part(time: &str) -> String {
    let clock = time
        .split(['Z', 'z', '+', '-', '.'])
        .next()
        .unwrap_or_default();
    match clock.strip_suffix(":00") {
        Some(minutes) if minutes.contains(':') => minutes.into(),
        _ => clock.into(),
    }
}

/// The same for a date and a time.
pub(super) fn local_part(datetime: &str) -> String {
    let (date, time) = datetime.split_once('T').unwrap_or_default();
    format!("{date}T{}", clock_part(time))
}

/// [`UTC`], or an offset such as `+02:00`.
pub(crate) fn zone_of(datetime: &str) -> String {
    let (_, time) = datetime.split_once('T').unwrap_or_default();
    match time.find(['+', '-']).map(|start| &time[start..]) {
        None | Some("+00:00" | "-00:00") => UTC.into(),
        Some(offset) => offset.into(),
    }
}

/// An offset as RFC 3339 writes it, from the minutes by which a clock is ahead of UTC.
pub(crate) fn offset_text(minutes: i32) -> String {
    let sign = if minutes < 0 { '-' } else { '+' };
    format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
}

/// Adds the seconds that a control leaves out.
pub(super) fn with_seconds(text: &str) -> String {
    match text.matches(':').count() {
        1 => format!("{text}:00"),
        _ => text.into(),
    }
}

impl Draft {
    /// The moment in a `datetime` field, in UTC. The error is for the person.
    pub fn moment(&self, control: &str) -> Result<String, &'static str> {
        let local = self.text(control);
        if !local.contains('T') {
            return Err("Enter both the date and the time.");
        }
        let zone = match (
            self.text(&zone_control(control)),
            self.all(&offset_control(control)),
        ) {
            ("", [typed, offset]) if typed == local => offset.as_str(),
            ("", _) => return Err("Choose a time zone."),
            (zone, _) => zone,
        };
        to_utc(&format!("{}{zone}", with_seconds(local))).ok_or("Enter a real date and time.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(controls: &[(&str, &str)]) -> Draft {
        controls
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .collect()
    }

    #[test]
    fn a_default_is_split_as_its_controls_report_it() {
        assert_eq!(local_part("2026-03-01T10:00:00Z"), "2026-03-01T10:00");
        assert_eq!(
            local_part("2026-03-01T10:00:07.25-03:30"),
            "2026-03-01T10:00:07"
        );
        assert_eq!(zone_of("2026-03-01T10:00:07.25-03:30"), "-03:30");
        assert_eq!(clock_part("10:00"), "10:00");
    }

    #[test]
    fn a_local_time_keeps_the_offset_of_the_browser_where_it_was_typed() {
        let typed = draft(&[
            ("f", "2026-03-01T01:00"),
            ("f-offset", "2026-03-01T01:00"),
            ("f-offset", &offset_text(330)),
        ]);
        assert_eq!(typed.moment("f").as_deref(), Ok("2026-02-28T19:30:00Z"));
    }

    #[test]
    fn the_offset_of_another_day_is_never_used() {
        let typed = draft(&[
            ("f", "2026-07-01T01:00"),
            ("f-offset", "2026-03-01T01:00"),
            ("f-offset", "+01:00"),
        ]);
        assert!(typed.moment("f").is_err());
    }
}
