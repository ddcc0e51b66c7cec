//! Checks an answer, or an approval's edited arguments, against the JSON Schema that the caller gave.

mod messages;

use std::net::IpAddr;

use ask_user_shared::{FormSchema, Issue, is_time};
use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use jsonschema::{Draft, PatternOptions, ValidationError, Validator};
use serde_json::Value;

/// The limits of one pattern. Lookaround, which Zod uses, needs backtracking.
const MAX_PATTERN_BYTES: usize = 1 << 20;
const MAX_BACKTRACKING_STEPS: usize = 200_000;

/// Each field shows only its first fault, so more are of no use.
const MAX_FAULTS: usize = 200;

/// Refuses a form whose JSON Schema is not valid. `path` is where the caller gave that.
pub(crate) fn check_schema(form: &FormSchema, path: &str) -> Result<(), Issue> {
    let Some(source) = &form.source else {
        return Ok(());
    };
    let Err(error) = compile(&source.schema) else {
        return Ok(());
    };
    let mut path = path.to_owned();
    for segment in error.instance_path() {
        match segment {
            LocationSegment::Property(key) => path += &format!(".{key}"),
            LocationSegment::Index(index) => path += &format!("[{index}]"),
        }
    }
    let message = match error.kind() {
        ValidationErrorKind::Format { format } if format == "regex" => {
            "Is not a regular expression as JavaScript writes them, or is too complex.".into()
        }
        _ => format!("Is not valid JSON Schema: {}.", error.masked_with("this")),
    };
    Err(Issue::new(path, message))
}

/// The faults in `instance`, worded for the person. Each has the path `part.FIELD`, or `part` if it
/// is about several fields. If `instance` is an edit of `original`, a fault that the person has not
/// touched is not theirs to fix.
pub(super) fn check_instance(
    form: &FormSchema,
    instance: &Value,
    original: Option<&Value>,
    part: &str,
) -> Vec<Issue> {
    let Some(source) = &form.source else {
        return Vec::new();
    };
    let Ok(validator) = compile(&source.schema) else {
        let message =
            "This server cannot read the agent's schema. Cancel, so that the agent can ask again.";
        return vec![Issue::new(part, message)];
    };
    let earlier: Vec<ValidationError> = original
        .iter()
        .flat_map(|original| validator.iter_errors(original))
        .take(MAX_FAULTS)
        .collect();
    let earlier: Vec<&ValidationError> = earlier.iter().flat_map(causes).take(MAX_FAULTS).collect();
    let is_untouched = |fault: &ValidationError| {
        earlier.iter().any(|old| {
            old.instance_path() == fault.instance_path()
                && old.schema_path() == fault.schema_path()
                && old.instance() == fault.instance()
        })
    };
    let mut issues: Vec<Issue> = Vec::new();
    // More than can be skipped, so that a new fault is always reached.
    for error in validator.iter_errors(instance).take(2 * MAX_FAULTS) {
        for cause in causes(&error)
            .into_iter()
            .filter(|cause| !is_untouched(cause))
        {
            let issue = explain(form, cause, part);
            if issues.iter().all(|earlier| earlier.path != issue.path) {
                issues.push(issue);
            }
        }
    }
    let position = |issue: &Issue| {
        let mut fields = form.fields.iter();
        fields.position(|field| issue.path == format!("{part}.{}", field.name))
    };
    issues.sort_by_cached_key(position);
    issues
}

fn compile(schema: &Value) -> Result<Validator, ValidationError<'static>> {
    let patterns = PatternOptions::fancy_regex()
        .size_limit(MAX_PATTERN_BYTES)
        .backtrack_limit(MAX_BACKTRACKING_STEPS);
    let mut options = jsonschema::options()
        .offline()
        .with_pattern_options(patterns)
        .should_validate_formats(true)
        // The standard wants an offset, but Zod refuses one and Pydantic needs none.
        .with_format("time", is_time)
        .with_format("ipvanyaddress", |text: &str| text.parse::<IpAddr>().is_ok());
    for version in ['1', '3', '4', '5', '6', '7', '8'] {
        // Pydantic's formats for one version of UUID.
        let is_valid = move |text: &str| {
            text.len() == 36
                && uuid::Uuid::try_parse(text).is_ok()
                && text[14..].starts_with(version)
        };
        options = options.with_format(format!("uuid{version}"), is_valid);
    }
    match options.build(schema) {
        // A list under `items`, as TypeBox writes a tuple, has a meaning only in the older drafts.
        Err(error)
            if schema.get("$schema").is_none()
                && error.instance_path().as_str().ends_with("/items") =>
        {
            options.with_draft(Draft::Draft7).build(schema)
        }
        built => built,
    }
}

/// For a union, the faults of the one alternative that the person must have meant. Otherwise the
/// error itself.
fn causes<'a, 'b>(error: &'a ValidationError<'b>) -> Vec<&'a ValidationError<'b>> {
    let (ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context }) =
        error.kind()
    else {
        return vec![error];
    };
    let rules_out = |inner: &ValidationError| match inner.kind() {
        ValidationErrorKind::Type { .. } => inner.instance_path() == error.instance_path(),
        ValidationErrorKind::Constant { .. } | ValidationErrorKind::FalseSchema => true,
        _ => false,
    };
    let mut candidates = context
        .iter()
        .filter(|errors| !errors.iter().any(rules_out));
    match (candidates.next(), candidates.next()) {
        (Some(errors), None) if !errors.is_empty() => errors
            .iter()
            .take(2 * MAX_FAULTS)
            .flat_map(causes)
            .collect(),
        _ => vec![error],
    }
}

fn explain(form: &FormSchema, error: &ValidationError, part: &str) -> Issue {
    let segments = error.instance_path().into_iter();
    let mut path: Vec<String> = segments.map(|segment| segment.to_string()).collect();
    if let ValidationErrorKind::Required { property } = error.kind() {
        path.extend(property.as_str().map(String::from));
    }
    let schema = form.source.as_ref().and_then(|source| {
        let (parent, _) = error.schema_path().as_str().rsplit_once('/')?;
        source.schema.pointer(parent)
    });
    let message = messages::describe(error, schema.unwrap_or(&Value::Null));
    match form.field_at(&path) {
        Some((field, within)) => Issue::new(
            format!("{part}.{}", field.name),
            messages::at_field(field, within, error, message),
        ),
        None => Issue::new(part, message),
    }
}
