//! Generates JSON Schemas in the styles of Pydantic and Zod, each with one instance of it.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub struct Generator {
    rng: Rng,
    definitions: Map<String, Value>,
}

/// A schema, and a value that fits it.
type Sample = (Value, Value);

pub const FORMATS: [(&str, &str); 6] = [
    ("date", "2028-02-29"),
    ("date-time", "2026-03-01T10:00:00Z"),
    ("time", "10:30:00Z"),
    ("email", "a.b@example.com"),
    ("uri", "https://example.com/a?b=c"),
    ("uuid", "3f2b8c1e-9d4a-4f6b-8a7c-5e1d2c3b4a59"),
];

impl Generator {
    pub fn sample(seed: u64) -> Sample {
        let mut generator = Self {
            rng: Rng::with_seed(seed),
            definitions: Map::new(),
        };
        let (mut schema, instance) = generator.object(0);
        schema["$defs"] = generator.definitions.into();
        (schema, instance)
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn object(&mut self, depth: u8) -> Sample {
        let mut names = vec![
            "name",
            "retry_count",
            "dryRun",
            "größe",
            "a b",
            "_id",
            "type",
            "items",
        ];
        self.rng.shuffle(&mut names);
        names.truncate(self.rng.usize(1..=5));
        let mut schema = json!({"type": "object", "properties": {}});
        let mut instance = json!({});
        let mut required = Vec::new();
        for (index, name) in names.into_iter().enumerate() {
            let (property, value) = self.property(depth + 1);
            schema["properties"][name] = property;
            if self.rng.bool() {
                required.push(name);
            }
            // A group in which nothing is filled in counts as left out, so the first has a value.
            if index == 0 || required.contains(&name) || self.rng.bool() {
                instance[name] = value;
            }
        }
        schema["required"] = required.into();
        if self.rng.bool() {
            schema["additionalProperties"] = false.into();
        }
        (schema, instance)
    }

    /// A value, in one of the ways in which generators wrap it.
    fn property(&mut self, depth: u8) -> Sample {
        let (mut schema, value) = self.value(depth);
        if self.one_in(3) {
            let name = format!("Type{}", self.definitions.len());
            self.definitions.insert(name.clone(), schema);
            schema = json!({"$ref": format!("#/$defs/{name}")});
        }
        match self.rng.u8(..8) {
            0 => schema = json!({"allOf": [schema, {"description": "More."}]}),
            1 => schema = json!({"anyOf": [schema, {"type": "null"}]}),
            2 if schema["type"].is_string() => schema["type"] = json!([schema["type"], "null"]),
            _ => {}
        }
        if self.one_in(4) {
            schema["default"] = value.clone();
        }
        (schema, value)
    }

    fn value(&mut self, depth: u8) -> Sample {
        match self.rng.u8(..if depth < 3 { 12 } else { 8 }) {
            0 => (json!({"type": "boolean"}), self.rng.bool().into()),
            1 | 2 => self.number(),
            3 | 4 => self.text(),
            5 | 6 => self.choice(),
            7 => self.list(),
            8 | 9 => self.object(depth),
            10 => {
                let (member, value) = self.value(depth + 1);
                (
                    json!({"type": "object", "additionalProperties": member}),
                    json!({"key": value}),
                )
            }
            _ => {
                let (first, value) = self.object(depth + 1);
                let (second, _) = self.value(depth + 1);
                (json!({"anyOf": [first, second]}), value)
            }
        }
    }

    fn number(&mut self) -> Sample {
        let is_integer = self.rng.bool();
        let step = if is_integer {
            [1.0, 5.0, 7.0]
        } else {
            [0.25, 0.5, 2.0]
        }[self.rng.usize(..3)];
        let value = f64::from(self.rng.i8(-20..20)) * step;
        let plain = |number: f64| {
            if number.fract() == 0.0 {
                json!(number as i64)
            } else {
                json!(number)
            }
        };
        let mut schema = json!({"type": if is_integer { "integer" } else { "number" }});
        for (keyword, side, least_gap) in [
            ("minimum", -1.0, 0),
            ("maximum", 1.0, 0),
            ("exclusiveMinimum", -1.0, 1),
            ("exclusiveMaximum", 1.0, 1),
        ] {
            if self.one_in(3) {
                schema[keyword] = plain(value + side * f64::from(self.rng.u8(least_gap..6)) / 2.0);
            }
        }
        if self.one_in(3) {
            schema["multipleOf"] = plain(step);
        }
        (schema, plain(value))
    }

    fn text(&mut self) -> Sample {
        match self.rng.u8(..4) {
            0 => (json!({"type": "string"}), json!("Two words")),
            1 => (
                json!({"type": "string", "pattern": "^[A-Z]{2}-[0-9]+$"}),
                json!("AB-12"),
            ),
            2 => {
                let length = self.rng.usize(1..6);
                let min = self.rng.usize(..=length);
                let max = self.rng.usize(length..8);
                (
                    json!({"type": "string", "minLength": min, "maxLength": max}),
                    "é".repeat(length).into(),
                )
            }
            _ => {
                let (format, value) = FORMATS[self.rng.usize(..FORMATS.len())];
                (json!({"type": "string", "format": format}), value.into())
            }
        }
    }

    fn choice(&mut self) -> Sample {
        let mut values = vec![
            json!("red"),
            json!("two words"),
            json!(""),
            json!(1),
            json!(2.5),
            json!(true),
            json!(false),
        ];
        self.rng.shuffle(&mut values);
        values.truncate(self.rng.usize(1..=4));
        let value = values[self.rng.usize(..values.len())].clone();
        if self.rng.bool() {
            return (json!({"enum": values}), value);
        }
        let constants: Value = values.iter().map(|value| json!({"const": value})).collect();
        (json!({"oneOf": constants}), value)
    }

    fn list(&mut self) -> Sample {
        let (item, value) = match self.rng.u8(..3) {
            0 => self.text(),
            1 => self.choice(),
            _ => self.number(),
        };
        let mut schema = json!({"type": "array", "items": item});
        for (keyword, value) in [
            ("minItems", json!(1)),
            ("maxItems", json!(2)),
            ("uniqueItems", json!(true)),
        ] {
            if self.one_in(3) {
                schema[keyword] = value;
            }
        }
        (schema, json!([value]))
    }
}
