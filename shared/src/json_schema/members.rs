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
    let mut conditions = Vec::new();
    add_conditions(shape, &mut conditions);
    let mut all = listed.clone();
    for (key, property) in conditions.iter().flat_map(Shape::properties) {
        // A default would fill it even where the condition forbids it.
        let mut property = property.as_object().cloned().unwrap_or_default();
        property.shift_remove("default");
        let property = Value::from(property);
        if !listed.contains_key(key)
            && let Some(versions) =
                all.entry(key).or_insert(json!({"anyOf": []}))["anyOf"].as_array_mut()
            && !versions.contains(&property)
        {
            versions.push(property);
        }
    }
    let mut needed: Vec<&str> = std::iter::once(shape)
        .chain(&conditions)
        .flat_map(Shape::required)
        .collect();
    let given = current
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(Map::keys);
    needed.extend(given.map(String::as_str));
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

/// Adds each schema that applies to the same object under some condition, at any depth.
fn add_conditions(shape: &Shape, conditions: &mut Vec<Shape>) {
    let mut schemas = vec![shape.get("then"), shape.get("else")];
    schemas.extend(shape.get("allOf").as_array().into_iter().flatten());
    for keyword in ["dependentRequired", "dependentSchemas", "dependencies"] {
        schemas.extend(
            shape
                .get(keyword)
                .as_object()
                .into_iter()
                .flat_map(Map::values),
        );
    }
    let inner = schemas.into_iter().filter_map(|schema| match schema {
        Value::Array(names) => Some(Shape::of(&json!({"required": names}))),
        Value::Object(_) => Some(Shape::of(schema)),
        _ => None,
    });
    for condition in shape.branches.iter().cloned().chain(inner) {
        let position = conditions.len();
        add_conditions(&condition, conditions);
        conditions.insert(position, condition);
    }
}
