//! A tool's result as MCP has it. Clients show a model either the text or the data, so each holds all of it.

use ask_user_shared::ApiError;
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;

use super::clients;
use crate::tools::{Backend, ToolResult};

/// Encoded, this stays under the 10 MB at which the TypeScript SDK drops a stdio connection.
const MOST_IMAGE_BYTES: u64 = 6 * 1024 * 1024;

pub(super) async fn success(mut result: ToolResult, backend: &dyn Backend, client: &str) -> CallToolResult {
    let (mut images, mut room) = (Vec::new(), MOST_IMAGE_BYTES);
    for image in result.files.iter().map(|file| &file.attachment).filter(|file| file.is_image()) {
        let bytes = match room.checked_sub(image.size) {
            Some(left) => {
                backend.file(&image.file_id).await.inspect(|_| room = left).map_err(|error| error.message)
            }
            None => Err("It is too large to show here.".into()),
        };
        match bytes {
            Ok(bytes) => images.push(ContentBlock::image(BASE64_STANDARD.encode(bytes), &image.content_type)),
            Err(why) => {
                result.text += &format!("\nRead the image {} from its file. {why}", json!(image.name))
            }
        }
    }
    let is_data_in_the_way = !images.is_empty() && clients::hides_images_behind_data(client);
    let mut reply =
        CallToolResult::success([ContentBlock::text(&result.text)].into_iter().chain(images).collect());
    reply.structured_content = (!is_data_in_the_way).then(|| json!(result));
    reply
}

pub(super) fn failure(error: &ApiError) -> CallToolResult {
    let mut reply = CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
    reply.structured_content = Some(json!(error));
    reply
}
