//! A tool's result as MCP has it. Clients show a model either the text or the data, so each holds all of it.

use ask_user_shared::ApiError;
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use crate::clients::mcp as clients;
use crate::tools::{Backend, ToolResult};
use crate::util::blocking;

/// Encoded, this stays under the 10 MB at which the TypeScript SDK drops a stdio connection.
const MOST_IMAGE_BYTES: u64 = 6 * 1024 * 1024;

/// A longer text is not repeated in the structured content. Clients cut a large result, or move it to a file.
const MAX_REPEATED_BYTES: usize = 500;

pub(super) async fn success(
    mut result: ToolResult,
    backend: &dyn Backend,
    client: &str,
) -> CallToolResult {
    let (mut images, mut room) = (Vec::new(), MOST_IMAGE_BYTES);
    for image in result
        .files
        .iter()
        .map(|file| &file.attachment)
        .filter(|file| file.is_image())
    {
        let bytes = match room.checked_sub(image.size) {
            Some(left) => backend
                .file(&image.file_id)
                .await
                .inspect(|_| room = left)
                .map_err(|error| error.message),
            None => Err("It is too large to show here.".into()),
        };
        match bytes {
            Ok(bytes) => images.push(ContentBlock::image(
                BASE64_STANDARD.encode(bytes),
                &image.content_type,
            )),
            Err(why) => {
                result.text += &format!(
                    "\nRead the image {} from its file. {why}",
                    json!(image.name)
                )
            }
        }
    }
    let is_data_in_the_way = !images.is_empty() && clients::hides_images_behind_data(client);
    let mut reply = CallToolResult::success(
        [ContentBlock::text(&result.text)]
            .into_iter()
            .chain(images)
            .collect(),
    );
    if !is_data_in_the_way {
        let size = result.text.len();
        reply.structured_content = blocking::run_if_large(size, move || structured(result))
            .await
            .ok();
    }
    reply
}

/// The result as data. Where its `text` would quote a long value, it says where that is instead.
fn structured(mut result: ToolResult) -> Value {
    let mut text = std::mem::take(&mut result.text);
    let mut data = json!(result);
    if text.len() > MAX_REPEATED_BYTES {
        replace_long_values(&data, "", &mut text);
    }
    data["text"] = text.into();
    data
}

fn replace_long_values(data: &Value, path: &str, text: &mut String) {
    match data {
        Value::Object(entries) => {
            for (key, value) in entries {
                replace_long_values(value, &format!("{path}.{key}"), text);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                replace_long_values(item, &format!("{path}[{index}]"), text);
            }
        }
        Value::String(long) if long.len() > MAX_REPEATED_BYTES => {
            // The answers to a list of questions are not quoted.
            let spellings = [&data.to_string(), long];
            let found = spellings
                .iter()
                .find_map(|spelling| Some((text.find(*spelling)?, spelling.len())));
            if let Some((start, length)) = found {
                let pointer = format!("[see {} in this result]", path.trim_start_matches('.'));
                text.replace_range(start..start + length, &pointer);
            }
        }
        _ => {}
    }
}

pub(super) fn failure(error: &ApiError) -> CallToolResult {
    let mut reply = CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
    reply.structured_content = Some(json!(error));
    reply
}
