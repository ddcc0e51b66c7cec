//! Words a validator's faults for the person who fills in the form.

use ask_user_shared::{Field, TextFormat, required_message};
use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind};
use jsonschema::paths::LocationSegment;
use serde_json::{Value, json};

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
    if within.is_empty() && is_missing {
        return required_message(field).into();
    }
    // A missing property is the last of `within`, and is named in the message.
    let depth = within.len() - usize::from(is_missing);
    let steps: Vec<String> = error
        .instance_path()
        .into_iter()
        .map(|segment| match segment {
            LocationSegment::Index(index) => format!("Item {}", index + 1),
            LocationSegment::Property(key) => json!(key).to_string(),
        })
        .collect();
    match &steps[steps.len().saturating_sub(depth)..] {
        [] => message,
        place => format!("{}: {message}", place.join(" › ")),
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
        Kind::Enum { options } => describe_enum(options, error.instance()),
        Kind::Type { kind } => format!("Enter {}.", describe_types(kind)),
        Kind::Format { format } => describe_format(format),
        Kind::Pattern { pattern } => describe_pattern(pattern, schema),
        Kind::BacktrackLimitExceeded { .. } => "This is too long to be checked. Shorten it.".into(),
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => describe_union(context),
        Kind::OneOfMultipleValid { .. } => "This fits several alternatives, and must fit only one. Leave out what belongs to the others.".into(),
        _ => "The agent does not allow this.".into(),
    }
}

/// A long list is typed and not chosen from, so it offers the values that hold what was typed.
fn describe_enum(options: &Value, typed: &Value) -> String {
    let all = options.as_array().into_iter().flatten();
    let typed = typed.as_str().map(str::to_lowercase);
    let is_similar = |option: &&Value| {
        let texts = option.as_str().zip(typed.as_deref());
        texts.is_some_and(|(option, typed)| option.to_lowercase().contains(typed))
    };
    if all.clone().any(|option| is_similar(&option)) {
        return format!(
            "This is not one of the allowed values. Did you mean {}?",
            listed(all.filter(is_similar).cloned())
        );
    }
    format!("Enter one of these: {}.", listed(all.cloned()))
}

/// `branches` holds the faults of each alternative.
fn describe_union(branches: &[Vec<ValidationError>]) -> String {
    let missing = |fault: &ValidationError| match fault.kind() {
        ValidationErrorKind::Required { property } => Some(property.to_string()),
        _ => None,
    };
    let only_missing = |faults: &Vec<ValidationError>| {
        let names: Option<Vec<String>> = faults.iter().map(missing).collect();
        names.map(|names| names.join(" and "))
    };
    if let Some(mut names) = branches
        .iter()
        .map(only_missing)
        .collect::<Option<Vec<_>>>()
    {
        names.dedup();
        names.truncate(MAX_SHOWN_VALUES);
        return format!("Fill in {}.", names.join(", or "));
    }
    let constant = |faults: &Vec<ValidationError>| {
        faults.iter().find_map(|fault| match fault.kind() {
            ValidationErrorKind::Constant { expected_value } => Some(Value::clone(expected_value)),
            _ => None,
        })
    };
    match branches.iter().map(constant).collect::<Option<Vec<_>>>() {
        Some(values) => format!("Use one of these: {}.", listed(values.into_iter())),
        None => "This is none of the alternatives that the agent allows.".into(),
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
        ("e164", _) => "Enter a phone number with its country code and no spaces, such as +14155550100.".into(),
        ("cidrv4", _) => "Enter a range of addresses, such as 192.0.2.0/24.".into(),
        ("ipvanyaddress", _) => "Enter an IP address, such as 192.0.2.1.".into(),
        ("ipv4", _) => "Enter an IPv4 address, such as 192.0.2.1.".into(),
        ("ipv6", _) => "Enter an IPv6 address, such as 2001:db8::1.".into(),
        ("hostname" | "idn-hostname", _) => "Enter a host name, such as example.com.".into(),
        (other, _) => format!("Enter text in the format {}.", other.replace('_', " ")),
    }
}

/// Says what a pattern wants without showing it, since few people can read one.
fn describe_pattern(pattern: &str, schema: &Value) -> String {
    const MISMATCH: &str = "This is not in the expected format";
    if let Some(example) = schema["examples"][0]
        .as_str()
        .or_else(|| matching_time(pattern))
    {
        return format!("{MISMATCH}. Write it like {example}");
    }
    // Zod writes these formats as the text itself, escaped.
    let text = || {
        pattern
            .trim_start_matches('^')
            .trim_start_matches(".*")
            .trim_end_matches('$')
            .trim_end_matches(".*")
            .replace('\\', "")
    };
    match schema["format"].as_str() {
        Some("starts_with") => format!("Start with {}.", json!(text())),
        Some("ends_with") => format!("End with {}.", json!(text())),
        Some("includes") => format!("Include {}.", json!(text())),
        Some("date-time" | "time") => format!("{MISMATCH}. Ask back for an example."),
        Some(format) => describe_format(format),
        _ if schema["description"].is_string() => format!("{MISMATCH}. See the description above."),
        _ => format!("{MISMATCH}. Ask back for an example."),
    }
}

/// An example for a pattern that wants a time in another spelling than the controls give.
fn matching_time(pattern: &str) -> Option<&'static str> {
    const SPELLINGS: [&str; 6] = [
        "2026-01-31T09:30:00.000Z",
        "2026-01-31T09:30:00.000000Z",
        "2026-01-31T09:30Z",
        "2026-01-31T09:30:00",
        "09:30:00.000",
        "09:30",
    ];
    let validator = super::compile(&json!({"pattern": pattern})).ok()?;
    let matches = |text: &str| validator.is_valid(&json!(text));
    SPELLINGS
        .into_iter()
        .find(|time| matches(time) && !matches(&time.replace("09:", "99:")))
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
