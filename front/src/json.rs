//! Reads JSON into the pane's types, with less code than `serde_json::from_str` needs.
//!
//! That function compiles a parser and its error messages into the reader of every type. Here the
//! text is parsed once, into a `Value`, and an error says nothing, since the pane shows none.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{
    self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor,
};
use serde_json::{Map, Value};

/// `None` if the text is not JSON, or not a `T`.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    read(&serde_json::from_str(text).ok()?)
}

pub(crate) fn read<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(Reader(value)).ok()
}

#[derive(Debug)]
struct Mismatch;

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the JSON is not of this type")
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }

    fn invalid_type(_: Unexpected, _: &dyn Expected) -> Self {
        Self
    }

    fn invalid_value(_: Unexpected, _: &dyn Expected) -> Self {
        Self
    }

    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        Self
    }
}

struct Reader<'a>(&'a Value);

fn members(object: &Map<String, Value>) -> impl de::MapAccess<'_, Error = Mismatch> {
    let members = object.iter();
    MapDeserializer::new(members.map(|(name, value)| (name.as_str(), Reader(value))))
}

impl<'de> IntoDeserializer<'de, Mismatch> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (None, Some(negative)) => visitor.visit_i64(negative),
                (None, None) => visitor.visit_f64(number.as_f64().ok_or(Mismatch)?),
            },
            Value::String(text) => visitor.visit_str(text),
            Value::Array(items) => {
                visitor.visit_seq(SeqDeserializer::new(items.iter().map(Reader)))
            }
            Value::Object(object) => visitor.visit_map(members(object)),
        }
    }

    /// Unlike `serde_json`, this reads no struct from a list, which would double its code.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        _fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_map(members(self.0.as_object().ok_or(Mismatch)?))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &str,
        _variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.0 {
            Value::String(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            Value::Object(object) if object.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(members(object)))
            }
            _ => Err(Mismatch),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use ask_user_shared::{Question, Route};
    use serde_json::json;

    use super::*;
    use crate::fixtures::pending;

    fn round_trip<T: serde::Serialize + DeserializeOwned>(value: &T) -> Option<T> {
        parse(&serde_json::to_string(value).unwrap())
    }

    #[test]
    fn a_question_is_read_as_it_was_written() {
        let question: Question = pending("a");
        assert_eq!(round_trip(&question), Some(question));
    }

    #[test]
    fn variants_with_and_without_data_are_read() {
        let question = Route::Question("a".parse().unwrap());
        let routes = vec![Route::Inbox, Route::SignIn(None), question];
        assert_eq!(round_trip(&routes), Some(routes));
    }

    #[test]
    fn numbers_and_the_order_of_keys_are_kept() {
        let value = json!({"z": u64::MAX, "y": i64::MIN, "x": 0.1, "w": 1.0, "v": [null, true]});
        assert_eq!(round_trip(&value).unwrap().to_string(), value.to_string());
    }

    #[test]
    fn a_value_of_another_type_is_refused() {
        assert_eq!(parse::<u32>("-1"), None);
        assert_eq!(parse::<String>("1"), None);
        assert_eq!(parse::<Question>("[]"), None);
        assert_eq!(parse::<Route>(r#""Elsewhere""#), None);
    }
}
