//! Whether a value is within its field's bounds. Answers and the agent's defaults share these
//! rules. A fault is worded for the person who fills in the form.

use serde_json::Number;
use time::{Date, Month};

use super::{Choice, DateField, MultiselectField, NumberField, TextField};
use crate::number::{float, is_below};
use crate::{Limits, text_length};

impl TextField {
    /// The longest answer: the field's own maximum, else the wire version's.
    pub fn longest(&self, limits: &Limits) -> u64 {
        self.max_length.unwrap_or(limits.text as u64)
    }

    pub(crate) fn check_length(&self, text: &str, limits: &Limits) -> Result<(), String> {
        check_length(text, self.min_length.unwrap_or(0), self.longest(limits))
    }
}

pub(crate) fn check_length(text: &str, min: u64, max: u64) -> Result<(), String> {
    let length = text_length(text) as u64;
    if length < min {
        Err(format!(
            "Use at least {}; this has {length}.",
            pluralize(min, "character")
        ))
    } else if length > max {
        Err(format!(
            "Use at most {}; this has {length}.",
            pluralize(max, "character")
        ))
    } else {
        Ok(())
    }
}

pub(crate) fn check_listed(options: &[Choice], value: &str) -> Result<(), String> {
    if options.iter().any(|option| option.value == value) {
        return Ok(());
    }
    let values: Vec<String> = options
        .iter()
        .map(|option| format!("\"{}\"", option.value))
        .collect();
    Err(format!(
        "Choose among the option values: {}.",
        values.join(", ")
    ))
}

/// Checks a person's own text in place of an option.
pub(crate) fn check_other(text: &str, limits: &Limits) -> Result<(), String> {
    if text.trim().is_empty() {
        return Err("Enter your own answer, or choose another option.".into());
    }
    check_length(text, 0, limits.text as u64)
}

impl MultiselectField {
    /// `own_text` is the index of the one value that is not an option, but the person's own text.
    pub(crate) fn check_selection(
        &self,
        values: &[impl AsRef<str>],
        own_text: Option<usize>,
    ) -> Result<(), String> {
        let mut seen = Vec::new();
        for (index, value) in values.iter().map(AsRef::as_ref).enumerate() {
            if Some(index) == own_text {
                continue;
            }
            check_listed(&self.options, value)?;
            if seen.contains(&value) {
                return Err(format!("Choose \"{value}\" only once."));
            }
            seen.push(value);
        }
        let chosen = values.len() as u64;
        match (self.min_selections, self.max_selections) {
            (Some(min), _) if chosen < min => {
                Err(format!("Choose at least {}.", pluralize(min, "option")))
            }
            (_, Some(max)) if chosen > max => {
                Err(format!("Choose at most {}.", pluralize(max, "option")))
            }
            _ => Ok(()),
        }
    }
}

impl NumberField {
    pub(crate) fn check_range(&self, number: &Number) -> Result<(), String> {
        if self.is_integer() && float(number).fract() != 0.0 {
            return Err("Enter a whole number.".into());
        }
        match (&self.min, &self.max) {
            (Some(min), _) if is_below(number, min) => Err(format!("Enter {min} or more.")),
            (_, Some(max)) if is_below(max, number) => Err(format!("Enter {max} or less.")),
            _ => Ok(()),
        }
    }
}

impl DateField {
    /// Dates of this one form sort as text.
    pub(crate) fn check_range(&self, date: &str) -> Result<(), String> {
        match (self.min.as_deref(), self.max.as_deref()) {
            _ if !is_date(date) => Err("Enter a real date, with its day, month and year.".into()),
            (Some(min), _) if date < min => Err(format!("Enter {min} or later.")),
            (_, Some(max)) if date > max => Err(format!("Enter {max} or earlier.")),
            _ => Ok(()),
        }
    }
}

/// Whether `text` is a day of the years 1 to 9999, written `YYYY-MM-DD`.
pub(crate) fn is_date(text: &str) -> bool {
    let parse = || {
        let month = Month::try_from(text.get(5..7)?.parse::<u8>().ok()?).ok()?;
        Date::from_calendar_date(
            text.get(..4)?.parse().ok()?,
            month,
            text.get(8..)?.parse().ok()?,
        )
        .ok()
    };
    let has_shape = text
        .bytes()
        .map(|byte| if byte.is_ascii_digit() { b'0' } else { byte })
        .eq(*b"0000-00-00");
    has_shape && parse().is_some_and(|date| date.year() > 0)
}

fn pluralize(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
