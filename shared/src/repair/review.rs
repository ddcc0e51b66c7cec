//! Repairs the input of the review tools. Text that is to be reviewed is never changed.

use serde_json::Value;

use super::coerce::Shape;
use super::loose::Loose;
use super::names::Names;
use super::repairs::Repairs;
use super::{RepairResult, keep_asking_options, repair};
use crate::{ReviewInput, ReviewKind};

const CONTENT: Names = &["content", "contents", "text", "code", "body"];
const CODE: Names = &["code", "content", "source", "component"];
const PREVIEW: Names = &["preview", "previewCode", "wrapper", "story"];

impl ReviewInput {
    /// Repairs the input of a review tool, and reads it. Text that is to be reviewed is never
    /// changed.
    pub fn read_loose(kind: ReviewKind, input: Value) -> RepairResult<Self> {
        let read = |input: &Value| Self::read(kind, input);
        repair(
            &input,
            Repairs::new(&[CONTENT, CODE, PREVIEW]),
            read,
            |mut input| {
                match kind {
                    ReviewKind::File => keep_file(&mut input),
                    ReviewKind::Component => keep_component(&mut input),
                    ReviewKind::Changes => keep_changes(&mut input),
                }
                input.keep(&["message", "context"], Shape::Id);
                keep_asking_options(&mut input);
                read(&input.finish())
            },
        )
    }
}

fn keep_file(input: &mut Loose) {
    input.keep(&["filePath", "path", "file", "fileName"], Shape::Id);
    input.keep(&["contentType", "mimeType", "mediaType"], Shape::Id);
    if let Some(mut content) = input.take(CONTENT) {
        if content.is_object() {
            input.note("content", "Wrote the object out as JSON text.");
            content = format!("{content:#}\n").into();
        }
        input.output.insert("content".into(), content);
    }
}

fn keep_component(input: &mut Loose) {
    input.keep(&["file", "filePath", "path", "fileName"], Shape::Id);
    input.keep(PREVIEW, Shape::Id);
    if let Some(code) = input.take(CODE) {
        input.output.insert("code".into(), code);
    }
}

fn keep_changes(input: &mut Loose) {
    input.keep(&["title"], Shape::Id);
    input.keep(
        &["base", "baseRef", "baseBranch", "ref", "against"],
        Shape::Id,
    );
    input.keep(&["staged", "cached"], Shape::Flag);
}
