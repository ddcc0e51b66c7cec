//! Compares two versions of a JSON Schema, and lists the changes that would break a client.

use serde_json::{Map, Value};

use super::{Breaks, entries, items};

const LOWER_LIMITS: [&str; 4] = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_LIMITS: [&str; 4] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// The client writes it, so all that was accepted must still be.
    Request,
    /// The client reads it, so all that was promised must still be.
    Reply,
}

pub struct Comparison<'a> {
    /// What a `$ref` in the old schema points into.
    pub old_document: &'a Value,
    pub new_document: &'a Value,
    pub direction: Direction,
}

impl Comparison<'_> {
    /// `at` names the schema's place in each line of the result.
    pub fn breaks(&self, at: &str, old: &Value, new: &Value) -> Breaks {
        let old_variants = variants(self.old_document, old);
        let new_variants = variants(self.new_document, new);
        let mut breaks = Breaks::new();
        for old in &old_variants {
            // No reader minds if a value is never null any more.
            if self.direction == Direction::Reply && old["type"] == "null" {
                continue;
            }
            let closest = new_variants
                .iter()
                .filter(|new| self.types_fit(old, new))
                .map(|new| self.variant_breaks(at, old, new))
                .min_by_key(Vec::len);
            match closest {
                Some(found) => breaks.extend(found),
                None => breaks.push(format!("{at}: is no longer of type {}", old["type"])),
            }
        }
        if self.direction == Direction::Reply {
            for new in &new_variants {
                if !old_variants.iter().any(|old| self.types_fit(old, new)) {
                    breaks.push(format!("{at}: may now be of type {}", new["type"]));
                }
            }
        }
        breaks
    }

    /// Whether the side that reads takes the type that the other side writes.
    fn types_fit(&self, old: &Value, new: &Value) -> bool {
        let fits = |written: &Value, read: &Value| {
            read.is_null() || written == read || (written == "integer" && read == "number")
        };
        match self.direction {
            Direction::Request => fits(&old["type"], &new["type"]),
            Direction::Reply => fits(&new["type"], &old["type"]),
        }
    }

    fn variant_breaks(&self, at: &str, old: &Value, new: &Value) -> Breaks {
        let mut breaks = Breaks::new();
        if old["format"].is_string() && new["format"].is_string() && old["format"] != new["format"]
        {
            breaks.push(format!("{at}: its format is now {}", new["format"]));
        }
        for value in items(&old["enum"]) {
            if new["enum"].is_array() && !items(&new["enum"]).contains(value) {
                breaks.push(format!("{at}: the value {value} is gone"));
            }
        }
        for (name, old_field) in entries(&old["properties"]) {
            let at = format!("{at}.{name}");
            match new["properties"].get(name) {
                Some(new_field) => breaks.extend(self.breaks(&at, old_field, new_field)),
                None => breaks.push(format!("{at}: is gone")),
            }
        }
        for keyword in ["items", "additionalProperties"] {
            if old[keyword].is_object() {
                breaks.extend(self.breaks(&format!("{at}[]"), &old[keyword], &new[keyword]));
            }
        }
        match self.direction {
            Direction::Request => breaks.extend(new_demands(at, old, new)),
            Direction::Reply => {
                for name in required_only_by(old, new) {
                    breaks.push(format!("{at}.{name}: is no longer always there"));
                }
            }
        }
        breaks
    }
}

/// What a request must now do, and did not have to.
fn new_demands(at: &str, old: &Value, new: &Value) -> Breaks {
    let mut breaks = Breaks::new();
    for name in required_only_by(new, old) {
        breaks.push(format!("{at}.{name}: is now required"));
    }
    if new["enum"].is_array() && old["enum"].is_null() {
        breaks.push(format!("{at}: now takes only listed values"));
    }
    if new["additionalProperties"] == false && old["additionalProperties"] != false {
        breaks.push(format!("{at}: now refuses unknown fields"));
    }
    if new["pattern"].is_string() && new["pattern"] != old["pattern"] {
        breaks.push(format!("{at}: has a new pattern"));
    }
    for limit in LOWER_LIMITS {
        if new[limit].as_f64().unwrap_or(f64::MIN) > old[limit].as_f64().unwrap_or(f64::MIN) {
            breaks.push(format!("{at}: its {limit} is stricter"));
        }
    }
    for limit in UPPER_LIMITS {
        if new[limit].as_f64().unwrap_or(f64::MAX) < old[limit].as_f64().unwrap_or(f64::MAX) {
            breaks.push(format!("{at}: its {limit} is stricter"));
        }
    }
    breaks
}

fn required_only_by<'a>(schema: &'a Value, other: &Value) -> Vec<&'a str> {
    items(&schema["required"])
        .iter()
        .filter(|name| !items(&other["required"]).contains(name))
        .filter_map(Value::as_str)
        .collect()
}

/// The forms that a value may take, each as a schema of one type with no `$ref`, `allOf`, `oneOf`
/// or `anyOf` at its top. So it makes no difference how a schema is split up or named.
fn variants(document: &Value, schema: &Value) -> Vec<Value> {
    let mut own = schema.as_object().cloned().unwrap_or_default();
    // A value must match one variant from each of these lists.
    let mut lists = Vec::new();
    if let Some(Value::String(reference)) = own.remove("$ref") {
        let target = document.pointer(reference.trim_start_matches('#'));
        lists.push(variants(document, target.unwrap()));
    }
    for part in items(&own.remove("allOf").unwrap_or_default()) {
        lists.push(variants(document, part));
    }
    for keyword in ["oneOf", "anyOf"] {
        if let Some(Value::Array(choices)) = own.remove(keyword) {
            let each = choices.iter().flat_map(|choice| variants(document, choice));
            lists.push(each.collect());
        }
    }

    let mut found = split_by_type(own);
    for list in lists {
        found = found
            .iter()
            .flat_map(|left| list.iter().map(move |right| merge(left, right)))
            .collect();
    }
    found
}

fn split_by_type(schema: Map<String, Value>) -> Vec<Value> {
    let schema = Value::Object(schema);
    let Some(types) = schema["type"].as_array() else {
        return vec![schema];
    };
    let with_type = |name: &Value| {
        let mut variant = schema.clone();
        variant["type"] = name.clone();
        variant
    };
    types.iter().map(with_type).collect()
}

fn merge(left: &Value, right: &Value) -> Value {
    let mut merged = left.clone();
    for (keyword, value) in entries(right) {
        match (keyword.as_str(), &mut merged[keyword]) {
            ("required", Value::Array(names)) => names.extend_from_slice(items(value)),
            ("properties", Value::Object(fields)) => {
                fields.extend(value.as_object().unwrap().clone());
            }
            (_, slot) => *slot = value.clone(),
        }
    }
    merged
}

mod tests {
    use serde_json::json;

    use super::Direction::{Reply, Request};
    use super::*;

    /// Checks in which directions a change is reported.
    #[track_caller]
    fn assert_breaks(old: Value, new: Value, expected: &[Direction]) {
        for direction in [Request, Reply] {
            let comparison = Comparison {
                old_document: &old,
                new_document: &new,
                direction,
            };
            let breaks = comparison.breaks("body", &old, &new);
            assert_eq!(
                !breaks.is_empty(),
                expected.contains(&direction),
                "{breaks:?}"
            );
        }
    }

    fn typed(name: &str) -> Value {
        json!({"type": name})
    }

    fn object(fields: &[&str], required: &[&str]) -> Value {
        let mut schema = json!({"type": "object", "required": required});
        for field in fields {
            schema["properties"][field] = typed("string");
        }
        schema
    }

    fn tagged(status: &str, field: &str) -> Value {
        let mut schema = object(&["status", field], &["status", field]);
        schema["properties"]["status"]["enum"] = json!([status]);
        schema
    }

    #[test]
    fn an_added_optional_field_is_harmless() {
        assert_breaks(object(&["a"], &["a"]), object(&["a", "b"], &["a"]), &[]);
    }

    #[test]
    fn a_removed_field_breaks_both_sides() {
        let old = object(&["a", "b"], &[]);
        assert_breaks(old, object(&["a"], &[]), &[Request, Reply]);
    }

    #[test]
    fn a_newly_required_field_breaks_requests() {
        assert_breaks(object(&["a"], &[]), object(&["a"], &["a"]), &[Request]);
    }

    #[test]
    fn a_newly_optional_field_breaks_replies() {
        assert_breaks(object(&["a"], &["a"]), object(&["a"], &[]), &[Reply]);
    }

    #[test]
    fn another_type_breaks_both_sides() {
        assert_breaks(typed("string"), typed("integer"), &[Request, Reply]);
    }

    #[test]
    fn a_wider_type_breaks_replies() {
        assert_breaks(typed("integer"), typed("number"), &[Reply]);
        assert_breaks(
            typed("string"),
            json!({"type": ["string", "null"]}),
            &[Reply],
        );
        assert_breaks(typed("string"), json!({}), &[Reply]);
    }

    #[test]
    fn a_narrower_type_breaks_requests() {
        assert_breaks(typed("number"), typed("integer"), &[Request]);
        assert_breaks(
            json!({"type": ["string", "null"]}),
            typed("string"),
            &[Request],
        );
        assert_breaks(json!({}), typed("string"), &[Request]);
    }

    #[test]
    fn an_enum_may_only_grow() {
        let short = json!({"type": "string", "enum": ["a"]});
        let long = json!({"type": "string", "enum": ["a", "b"]});
        assert_breaks(short.clone(), long.clone(), &[]);
        assert_breaks(long, short, &[Request, Reply]);
    }

    #[test]
    fn a_union_may_only_grow() {
        let short = json!({"oneOf": [tagged("pending", "url")]});
        let long = json!({"oneOf": [tagged("done", "answer"), tagged("pending", "url")]});
        assert_breaks(short.clone(), long.clone(), &[]);
        assert_breaks(long, short, &[Request, Reply]);
    }

    #[test]
    fn a_field_cannot_move_to_another_variant() {
        let old = json!({"oneOf": [tagged("done", "answer"), tagged("pending", "url")]});
        let new = json!({"oneOf": [tagged("done", "url"), tagged("pending", "answer")]});
        assert_breaks(old, new, &[Request, Reply]);
    }

    #[test]
    fn a_stricter_rule_breaks_requests() {
        let old = json!({"minLength": 2, "maxLength": 9});
        for rule in [
            json!({"minLength": 3}),
            json!({"maxLength": 8}),
            json!({"pattern": "^a"}),
            json!({"enum": ["ab"]}),
            json!({"additionalProperties": false}),
        ] {
            assert_breaks(old.clone(), merge(&old, &rule), &[Request]);
        }
    }

    #[test]
    fn a_looser_limit_is_harmless() {
        let old = json!({"minLength": 2, "maxLength": 9});
        assert_breaks(old, json!({"maxLength": 10}), &[]);
    }

    #[test]
    fn a_change_is_found_behind_references_and_lists() {
        let mut old = json!({"type": "array", "items": {"$ref": "#/$defs/Item"}});
        let mut new = old.clone();
        old["$defs"]["Item"] = typed("string");
        new["$defs"]["Item"] = typed("boolean");
        assert_breaks(old, new, &[Request, Reply]);
    }

    #[test]
    fn splitting_a_schema_is_harmless() {
        let split = json!({
            "allOf": [{"$ref": "#/$defs/Part"}, object(&["b"], &["b"])],
            "$defs": {"Part": object(&["a"], &["a"])},
        });
        assert_breaks(object(&["a", "b"], &["a", "b"]), split, &[]);
    }
}
