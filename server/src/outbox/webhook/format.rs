//! One question as each kind of receiver wants it. What an agent wrote stays text in all of them.

use ask_user_shared::QuestionSummary;
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::RequestBuilder;
use reqwest::header::CONTENT_TYPE;
use serde_json::json;

use super::Format;
use crate::util::{clock, secret};

/// Slack refuses a section of over 3,000 characters, and escaping can turn each character into five. ntfy refuses a
/// title of over 1,024 bytes, and makes a file of a message of over 4,096. Text that is cut to these lengths always fits.
const MAX_CAPTION_CHARS: usize = 90;
const MAX_TITLE_CHARS: usize = 500;

/// The signature covers the time, so this is called for each attempt.
pub(super) fn write(
    format: &Format,
    request: RequestBuilder,
    question: &QuestionSummary,
    link: &str,
) -> Result<RequestBuilder, standardwebhooks::WebhookError> {
    let QuestionSummary {
        question_id,
        session_id,
        title,
        asker,
        created_at,
        expires_at,
        ..
    } = question;
    let heading = format!("{} asks", shortened(&asker.caption(), MAX_CAPTION_CHARS));
    let short_title = shortened(title, MAX_TITLE_CHARS);
    Ok(match format {
        Format::Signed { secret } => {
            let data = json!({
                "questionId": question_id, "sessionId": session_id, "title": title, "url": link,
                "agent": asker.agent, "project": asker.project(), "expiresAt": expires_at,
            });
            let body = json!({"type": "question.asked", "timestamp": created_at, "data": data})
                .to_string();
            let (id, seconds) = (
                format!("msg_{}", &secret::hash(question_id.as_str())[..32]),
                clock::now().millis() / 1000,
            );
            let signature =
                standardwebhooks::Webhook::new(secret)?.sign(&id, seconds, body.as_bytes())?;
            (request
                .header(CONTENT_TYPE, "application/json")
                .header("webhook-id", id))
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", signature)
            .body(body)
        }
        // In this encoding, which ntfy reads, no text can end its header.
        Format::Ntfy => (request
            .header(CONTENT_TYPE, "text/plain; charset=utf-8")
            .header("click", link))
        .header(
            "title",
            format!("=?UTF-8?B?{}?=", BASE64_STANDARD.encode(heading)),
        )
        .body(format!("{short_title}\n{link}")),
        Format::Slack => {
            let words = slack_escaped(&format!("{heading}: {short_title}"));
            let section = |text| json!({"type": "section", "text": text});
            let blocks = [
                section(json!({"type": "plain_text", "text": words, "emoji": false})),
                section(json!({"type": "mrkdwn", "text": format!("<{}>", slack_escaped(link))})),
            ];
            let text = format!("{words}\n{}", slack_escaped(link));
            request.json(&json!({"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "blocks": blocks}))
        }
    })
}

fn shortened(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Slack reads `<!channel>` and `<address|words>` even in text that it does not format.
fn slack_escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
