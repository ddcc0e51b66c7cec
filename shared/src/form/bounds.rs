//! Whether a value is within its field's bounds. Answers and the agent's defaults share these rules.
//! A fault is worded for the person who fills in the form.

use serde_json::Number;

use super::{Choice, MultiselectField, NumberField, TextField};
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

pub(crate) fn check_length(text: &str, shortest: u64, longest: u64) -> Result<(), String> {
    let length = text_length(text) as u64;
    if length < shortest {
        Err(format!("Use at least {}; this has {length}.", counted(shortest, "character")))
    } else if length > longest {
        Err(format!("Use at most {}; this has {length}.", counted(longest, "character")))
    } else {
        Ok(())
    }
}

pub(crate) fn check_listed(options: &[Choice], value: &str) -> Result<(), String> {
    if options.iter().any(|option| option.value == value) {
        return Ok(());
    }
    let values: Vec<String> = options.iter().map(|option| format!("\"{}\"", option.value)).collect();
    Err(format!("Choose among the option values: {}.", values.join(", ")))
}

impl MultiselectField {
    pub(crate) fn check_selection(&self, values: &[impl AsRef<str>]) -> Result<(), String> {
        for (index, value) in values.iter().map(AsRef::as_ref).enumerate() {
            check_listed(&self.options, value)?;
            if values[..index].iter().any(|earlier| earlier.as_ref() == value) {
                return Err(format!("Choose \"{value}\" only once."));
            }
        }
        let chosen = values.len() as u64;
        match (self.min_selections, self.max_selections) {
            (Some(min), _) if chosen < min => Err(format!("Choose at least {}.", counted(min, "option"))),
            (_, Some(max)) if chosen > max => Err(format!("Choose at most {}.", counted(max, "option"))),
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

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
