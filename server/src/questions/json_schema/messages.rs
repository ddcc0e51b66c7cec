//! Words a validator's faults for the person who fills in the form.

use ask_user_shared::{Field, FieldKind, TextFormat, required_message};
use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind};
use serde_json::{Value, json};

/// A longer pattern would tell a person nothing.
const MAX_SHOWN_PATTERN_BYTES: usize = 40;

const MAX_SHOWN_VALUES: usize = 8;

/// A bound that only keeps a number within its type, such as Zod's for every integer.
const HUGE: f64 = 1e15;

/// Puts `message` in terms of its field. `within` leads to the faulty part of the field's value.
pub(super) fn at_field(
    field: &Field,
    within: &[String],
    error: &ValidationError,
    message: String,
) -> String {
    let is_missing = matches!(error.kind(), ValidationErrorKind::Required { .. });
    let line = within.first().and_then(|index| index.parse::<usize>().ok());
    match (within, &field.kind, line) {
        ([], ..) if is_missing => required_message(field).into(),
        ([], ..) => message,
        (_, FieldKind::List(_), Some(index)) => format!("Item {}: {message}", index + 1),
        ([_], ..) if is_missing => message,
        ([outer @ .., _], ..) if is_missing => format!("At /{}: {message}", outer.join("/")),
        _ => format!("At /{}: {message}", within.join("/")),
    }
}

/// `schema` is the one whose keyword has failed.
pub(super) fn describe(error: &ValidationError, schema: &Value) -> String {
    use ValidationErrorKind as Kind;
    let is_huge = |limit: &Value| limit.as_f64().is_some_and(|limit| limit.abs() >= HUGE);
    match error.kind() {
        Kind::Minimum { limit } | Kind::ExclusiveMinimum { limit } | Kind::Maximum { limit } | Kind::ExclusiveMaximum { limit } if is_huge(limit) => {
            "This number is too far from zero.".into()
        }
        Kind::Minimum { limit } => format!("Enter {limit} or more."),
        Kind::Maximum { limit } => format!("Enter {limit} or less."),
        Kind::ExclusiveMinimum { limit } => format!("Enter more than {limit}."),
        Kind::ExclusiveMaximum { limit } => format!("Enter less than {limit}."),
        Kind::MultipleOf { multiple_of } => format!("Enter a multiple of {multiple_of}."),
        Kind::MinLength { limit } => format!("Use at least {}.", count(*limit, "character")),
        Kind::MaxLength { limit } => format!("Use at most {}.", count(*limit, "character")),
        Kind::MinItems { limit } => format!("Give at least {}.", count(*limit, "item")),
        Kind::MaxItems { limit } => format!("Give at most {}.", count(*limit, "item")),
        Kind::AdditionalItems { limit } => format!("Give at most {}.", count(*limit as u64, "item")),
        Kind::MinProperties { limit } => format!("Give at least {}.", count(*limit, "value")),
        Kind::MaxProperties { limit } => format!("Give at most {}.", count(*limit, "value")),
        Kind::UniqueItems => "Give each item only once.".into(),
        Kind::Contains | Kind::MinContains { .. } => "This lacks an item that it must have.".into(),
        Kind::Required { property } => format!("Add {property}."),
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            format!("Remove {}.", listed(unexpected.iter().map(|name| json!(name))))
        }
        Kind::PropertyNames { error } => format!("The name {} is not allowed.", error.instance()),
        Kind::Constant { expected_value } => format!("This must be {expected_value}."),
        Kind::Enum { options } => {
            let values = options.as_array().into_iter().flatten().cloned();
            format!("Enter one of these: {}.", listed(values))
        }
        Kind::Type { kind } => format!("Enter {}.", describe_types(kind)),
        Kind::Format { format } => describe_format(format),
        Kind::Pattern { pattern } => describe_pattern(pattern, schema),
        Kind::BacktrackLimitExceeded { .. } => "This is too long to be checked. Shorten it.".into(),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => "This is none of the alternatives that the agent allows.".into(),
        Kind::OneOfMultipleValid { .. } => "This fits several alternatives, and must fit only one. Leave out what belongs to the others.".into(),
        _ => "The agent does not allow this.".into(),
    }
}

fn describe_format(format: &str) -> String {
    match (format, TextFormat::named(format)) {
        (_, Some(TextFormat::Uuid)) if format != "uuid" => {
            format!("Enter a UUID of version {}.", format.trim_start_matches("uuid"))
        }
        (_, Some(TextFormat::Uri)) => "Enter a full address, such as https://example.com/page. Copy it from a browser, which encodes spaces and accents.".into(),
        (_, Some(format)) => format.advice().into(),
        ("date", _) => "Enter a date, such as 2026-01-31.".into(),
        ("date-time", _) => "Enter a date and a time, such as 2026-01-31T09:30:00Z.".into(),
        ("time", _) => "Enter a time of day, such as 09:30:00.".into(),
        ("duration", _) => "Enter a duration as ISO 8601 writes it, such as PT1H30M or P2D.".into(),
        ("ipv4", _) => "Enter an IPv4 address, such as 192.0.2.1.".into(),
        ("ipv6", _) => "Enter an IPv6 address, such as 2001:db8::1.".into(),
        ("hostname" | "idn-hostname", _) => "Enter a host name, such as example.com.".into(),
        (other, _) => format!("Enter text in the format {}.", other.replace('_', " ")),
    }
}

/// The pattern itself is the last resort, where the schema says nothing else of what it wants.
fn describe_pattern(pattern: &str, schema: &Value) -> String {
    const MISMATCH: &str = "This is not in the expected format";
    if let Some(example) = schema["examples"][0].as_str() {
        return format!("{MISMATCH}. Write it like {example}");
    }
    match schema["format"].as_str() {
        // The pattern wants a spelling that the usual example would not have.
        Some("date-time" | "time") => format!("{MISMATCH}. Ask back for an example."),
        Some(format) if !matches!(format, "starts_with" | "ends_with" | "includes") => {
            describe_format(format)
        }
        _ if schema["description"].is_string() => format!("{MISMATCH}. See the description above."),
        _ if pattern.len() <= MAX_SHOWN_PATTERN_BYTES => {
            format!("{MISMATCH}, which the agent gave as {pattern}")
        }
        _ => format!("{MISMATCH}. Ask back for an example."),
    }
}

fn describe_types(kind: &TypeKind) -> String {
    let names: Vec<String> = match kind {
        TypeKind::Single(one) => vec![one.to_string()],
        TypeKind::Multiple(several) => several.iter().map(|one| one.to_string()).collect(),
    };
    let words = names.iter().map(|name| match name.as_str() {
        "string" => "a text in double quotes",
        "number" => "a number",
        "integer" => "a whole number",
        "boolean" => "true or false",
        "array" => "a list in [ ]",
        "object" => "an object in { }",
        _ => "null",
    });
    words.collect::<Vec<_>>().join(", or ")
}

fn listed(mut values: impl Iterator<Item = Value>) -> String {
    let shown = values.by_ref().take(MAX_SHOWN_VALUES);
    let text = shown
        .map(|value| value.to_string())
        .collect::<Vec<_>>()
        .join(", ");
    match values.count() {
        0 => text,
        more => format!("{text} and {more} more"),
    }
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
