//! Whether a value is within its field's bounds. Answers and the agent's defaults share these
//! rules. A fault is worded for the person who fills in the form.

use serde_json::Number;

use super::formats::is_date;
use super::{Choice, DateField, ListField, MultiselectField, NumberField, TextField};
use crate::number::{float, is_below, is_multiple};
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
        if let Some(min) = self.min.as_ref().filter(|min| is_below(number, min)) {
            return Err(format!("Enter {min} or more."));
        }
        if let Some(max) = self.max.as_ref().filter(|max| is_below(max, number)) {
            return Err(format!("Enter {max} or less."));
        }
        if let Some(min) = self
            .exclusive_min
            .as_ref()
            .filter(|min| !is_below(min, number))
        {
            return Err(format!("Enter more than {min}."));
        }
        if let Some(max) = self
            .exclusive_max
            .as_ref()
            .filter(|max| !is_below(number, max))
        {
            return Err(format!("Enter less than {max}."));
        }
        match &self.multiple_of {
            Some(step) if !is_multiple(number, step) => Err(format!("Enter a multiple of {step}.")),
            _ => Ok(()),
        }
    }

    /// Whether any number is within its bounds.
    pub(crate) fn has_answer(&self) -> bool {
        /// Enough to reach a whole number in steps of 0.001.
        const MAX_STEPS: u16 = 1_000;
        let lower = [&self.min, &self.exclusive_min].into_iter().flatten();
        let upper = [&self.max, &self.exclusive_max].into_iter().flatten();
        let (Some(low), Some(high)) = (
            lower.map(float).reduce(f64::max),
            upper.map(float).reduce(f64::min),
        ) else {
            return true;
        };
        let fits = |candidate| {
            Number::from_f64(candidate).is_some_and(|number| self.check_range(&number).is_ok())
        };
        let Some(step) = self
            .multiple_of
            .as_ref()
            .map(float)
            .or(self.is_integer().then_some(1.0))
        else {
            return fits(low / 2.0 + high / 2.0);
        };
        let first = (low / step).floor();
        fits(low)
            || fits(high)
            || (0..=MAX_STEPS).any(|count| fits((first + f64::from(count)) * step))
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

impl ListField {
    pub(crate) fn check_items(
        &self,
        items: &[impl AsRef<str>],
        limits: &Limits,
    ) -> Result<(), String> {
        let count = items.len() as u64;
        if let Some(min) = self.min_items.filter(|min| count < *min) {
            return Err(format!(
                "Enter at least {}, one on each line.",
                pluralize(min, "item")
            ));
        }
        if let Some(max) = self.max_items.filter(|max| count > *max) {
            return Err(format!(
                "Enter at most {}; this has {count}.",
                pluralize(max, "item")
            ));
        }
        let lines: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
        check_length(&lines.join("\n"), 0, limits.text as u64)
    }
}

fn pluralize(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
