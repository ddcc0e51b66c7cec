//! Finds every property that an object may need.

use serde_json::{Map, Value, json};

use super::LIMITS;
use super::shape::Shape;

/// An object's properties in order. After those that it lists come any that only a condition
/// names, and any others that `current` has.
pub(super) fn members(shape: &Shape, current: Option<&Value>) -> Vec<(String, Shape)> {
    let listed = shape
        .get("properties")
        .as_object()
        .cloned()
        .unwrap_or_default();
    let mut conditions = shape.branches.clone();
    conditions.extend(["then", "else"].map(|keyword| Shape::of(shape.get(keyword))));
    let mut needed: Vec<&str> = shape.required().collect();
    for keyword in ["dependentRequired", "dependentSchemas", "dependencies"] {
        for dependency in shape
            .get(keyword)
            .as_object()
            .into_iter()
            .flat_map(Map::values)
        {
            needed.extend(
                dependency
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str),
            );
            conditions.push(Shape::of(dependency));
        }
    }
    let mut all = listed.clone();
    for (key, property) in conditions.iter().flat_map(Shape::properties) {
        if !listed.contains_key(key)
            && let Some(versions) =
                all.entry(key).or_insert(json!({"anyOf": []}))["anyOf"].as_array_mut()
            && !versions.contains(property)
        {
            versions.push(property.clone());
        }
    }
    needed.extend(conditions.iter().flat_map(Shape::required));
    needed.extend(
        current
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(Map::keys)
            .map(String::as_str),
    );
    // Past the limit, the exact number makes no difference.
    for key in needed {
        if all.len() <= listed.len() + LIMITS.fields {
            all.entry(key)
                .or_insert_with(|| shape.get("additionalProperties").clone());
        }
    }
    all.iter()
        .map(|(key, property)| (key.clone(), Shape::of(property)))
        .collect()
}
