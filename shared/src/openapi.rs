//! The OpenAPI schemas of the types whose JSON is not derived from their own fields.

use utoipa::openapi::schema::{KnownFormat, ObjectBuilder, SchemaFormat, Type};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::limits::MAX_ID_CHARS;
use crate::question::WireQuestion;
use crate::{FileId, Question, QuestionId, SessionId, Timestamp};

macro_rules! text_schema {
    ($($name:ident),+ => $refine:expr) => {$(
        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                let refine: fn(ObjectBuilder) -> ObjectBuilder = $refine;
                refine(ObjectBuilder::new().schema_type(Type::String)).into()
            }
        }

        impl ToSchema for $name {}
    )+};
}

text_schema!(FileId, QuestionId, SessionId => |text| {
    text.min_length(Some(1)).max_length(Some(MAX_ID_CHARS))
});
text_schema!(Timestamp => |text| {
    text.format(Some(SchemaFormat::KnownFormat(KnownFormat::DateTime)))
});

impl PartialSchema for Question {
    fn schema() -> RefOr<Schema> {
        WireQuestion::schema()
    }
}

impl ToSchema for Question {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        WireQuestion::schemas(schemas);
    }
}
