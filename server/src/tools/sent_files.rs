//! The workspace files that come with a call: which ones it names, and how they join its question.
//!
//! The agent's side reads each file that the input names. The server takes only those, and tells
//! the agent of any that is missing.

use std::collections::HashMap;

use ask_user_shared::{
    AgentFile, ApprovalInput, AskOptions, Form, FormInput, Issue, MAX_AGENT_FILES, MAX_FILE_BYTES,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ask_questions::ASK_QUESTIONS;
use super::ask_user::ASK_USER;
use super::input::{fingerprint, invalid_input};
use super::request_approval::REQUEST_APPROVAL;
use crate::core::{ApiResult, QuestionKind};
use crate::markdown;
use crate::questions::agent_files::{CopiedFile, picture_path};
use crate::questions::ask::NewQuestion;
use crate::util::{blocking, media_type, secret};

/// The most bytes in all the files of one question.
const MAX_TOTAL_BYTES: usize = 16 * 1024 * 1024;

/// More would only crowd the answer out of the model's view.
const MAX_WARNINGS: usize = 10;

const NO_PICTURE: &str = "Is not a PNG, JPEG, GIF, WebP, AVIF or SVG picture.";

const NO_WORKSPACE: &str = "This call does not run beside its files. Use `ask-user mcp` or \
    `ask-user call` in the workspace.";

/// A file that a call names.
pub(crate) struct WantedFile {
    pub path: String,
    /// Whether it is a picture in Markdown, and not one of the `attachments`.
    pub is_inline: bool,
    /// Whether Markdown shows it as a picture, which it may do with an attachment too.
    is_in_markdown: bool,
}

/// A file that the agent's side has read, or has tried to.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SentFile {
    /// As the input names it. For a picture in a reviewed file, with that file's folder in front.
    pub path: String,
    /// Its bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    /// Why there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

/// A tool's input, with the files that it names.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct InputWithFiles {
    #[schema(value_type = Object)]
    pub input: Value,
    pub files: Vec<SentFile>,
}

/// Counts one question's files against the limits.
#[derive(Default)]
pub(crate) struct FileBudget {
    files: usize,
    bytes: usize,
}

impl FileBudget {
    /// The error says why a file of this size does not fit.
    pub fn check(&self, size: usize) -> Result<(), String> {
        if self.files == MAX_AGENT_FILES {
            Err(format!("A question can show {MAX_AGENT_FILES} files."))
        } else if size > MAX_FILE_BYTES {
            Err(format!("Is over the limit of {} MB.", MAX_FILE_BYTES >> 20))
        } else if self.bytes + size > MAX_TOTAL_BYTES {
            let megabytes = MAX_TOTAL_BYTES >> 20;
            Err(format!(
                "A question's files can have {megabytes} MB in all."
            ))
        } else {
            Ok(())
        }
    }

    /// Counts the file if it may be shown. Markdown can only show a picture, so it can never copy
    /// another kind of file.
    pub fn admit(&mut self, wanted: &WantedFile, bytes: &[u8]) -> Result<(), String> {
        self.check(bytes.len())?;
        if wanted.is_inline && media_type::of_picture(bytes).is_none() {
            return Err(NO_PICTURE.into());
        }
        self.files += 1;
        self.bytes += bytes.len();
        Ok(())
    }
}

/// The attachments, and then the pictures in `texts` and in a reviewed `document`, given as its path
/// and its text. Each file comes once.
pub(super) fn wanted_files(
    options: &AskOptions,
    texts: &[&str],
    document: Option<(&str, &str)>,
) -> Vec<WantedFile> {
    let mut named = Vec::new();
    for path in &options.attachments {
        named.push((path.clone(), false));
    }
    let texts = texts.iter().map(|text| (None, *text));
    for (document, text) in texts.chain(document.map(|(path, text)| (Some(path), text))) {
        for written in markdown::picture_paths(text) {
            named.push((picture_path(document, &written), true));
        }
    }
    let mut positions = HashMap::new();
    let mut wanted: Vec<WantedFile> = Vec::new();
    for (path, is_inline) in named {
        let position = *positions
            .entry(picture_path(None, &path))
            .or_insert(wanted.len());
        match wanted.get_mut(position) {
            Some(earlier) => earlier.is_in_markdown |= is_inline,
            None => wanted.push(WantedFile {
                path,
                is_inline,
                is_in_markdown: is_inline,
            }),
        }
    }
    wanted
}

/// A form's context and the previews of its options.
fn markdown_in(form: &Form) -> Vec<&str> {
    let options = form.schema.fields.iter().flat_map(|field| field.options());
    let previews = options.filter_map(|option| option.preview.as_deref());
    form.context
        .as_deref()
        .into_iter()
        .chain(previews)
        .collect()
}

/// Whether an input could name a file, in any spelling. Most do not, and then need not be read twice.
pub(crate) fn may_name_files(input: &Value) -> bool {
    let is_sign = |text: &str| {
        ["![", "<img", "<IMG", "ttachment"]
            .iter()
            .any(|sign| text.contains(sign))
    };
    match input {
        Value::String(text) => is_sign(text),
        Value::Array(items) => items.iter().any(may_name_files),
        Value::Object(entries) => entries
            .iter()
            .any(|(key, value)| is_sign(key) || may_name_files(value)),
        _ => false,
    }
}

/// The files that a tool's input names. An invalid input names none, and the server refuses it.
pub(crate) fn wanted_by(tool: &str, input: Value) -> Vec<WantedFile> {
    let read = match tool {
        ASK_USER => FormInput::read_loose(input).map(|read| (read.input.form, read.input.options)),
        ASK_QUESTIONS => {
            FormInput::read_loose_questions(input).map(|read| (read.input.form, read.input.options))
        }
        REQUEST_APPROVAL => {
            ApprovalInput::read_loose(input).map(|read| (read.input.form, read.input.options))
        }
        _ => return Vec::new(),
    };
    match read {
        Ok((form, options)) => wanted_files(&options, &markdown_in(&form), None),
        Err(_) => Vec::new(),
    }
}

/// Gives a question its files. A missing attachment is refused. A missing picture leaves a
/// placeholder, and the warnings that are returned name it.
pub(super) async fn attach(
    mut new: NewQuestion,
    sent: Vec<SentFile>,
) -> ApiResult<(NewQuestion, Vec<String>)> {
    let encoded = sent.iter().filter_map(|file| file.base64.as_deref());
    let texts = markdown_in(&new.form)
        .into_iter()
        .chain(document(&new).map(|(_, text)| text));
    let size = encoded.chain(texts).map(str::len).sum();
    let work = move || add_files(&mut new, &sent).map(|warnings| (new, warnings));
    blocking::run_if_large(size, work).await?
}

fn document(new: &NewQuestion) -> Option<(&str, &str)> {
    match &new.kind {
        QuestionKind::Review(review) => review.document(),
        _ => None,
    }
}

fn add_files(new: &mut NewQuestion, sent: &[SentFile]) -> ApiResult<Vec<String>> {
    let mut budget = FileBudget::default();
    let mut issues = Vec::new();
    let mut warnings = Vec::new();
    for wanted in wanted_files(&new.options, &markdown_in(&new.form), document(new)) {
        let mut warn = |fault: &str| {
            let path = json!(wanted.path);
            warnings.push(format!("The user cannot see the picture {path}. {fault}"));
        };
        match copy(&wanted, sent, &mut budget) {
            Ok(file) => {
                if wanted.is_in_markdown && !file.info.is_picture() {
                    warn(NO_PICTURE);
                }
                new.files.push(file);
            }
            Err(fault) if wanted.is_inline => warn(&fault),
            Err(fault) => {
                let mut paths = new.options.attachments.iter();
                let index = paths
                    .position(|path| *path == wanted.path)
                    .unwrap_or_default();
                issues.push(Issue::new(format!("attachments[{index}]"), fault));
            }
        }
    }
    if !issues.is_empty() {
        return Err(invalid_input(issues));
    }
    if warnings.len() > MAX_WARNINGS {
        let more = warnings.split_off(MAX_WARNINGS).len();
        warnings.push(format!("The user cannot see {more} more of the pictures."));
    }
    add_to_input_hash(new)?;
    Ok(warnings)
}

fn copy(
    wanted: &WantedFile,
    sent: &[SentFile],
    budget: &mut FileBudget,
) -> Result<CopiedFile, String> {
    budget.check(0)?;
    let Some(file) = sent.iter().find(|file| file.path == wanted.path) else {
        let fault = if sent.is_empty() {
            NO_WORKSPACE
        } else {
            "Was not sent with the call."
        };
        return Err(fault.into());
    };
    let Some(base64) = &file.base64 else {
        return Err(file.fault.clone().unwrap_or_default());
    };
    let bytes = BASE64_STANDARD
        .decode(base64)
        .map_err(|_| "Is not valid base64.")?;
    budget.admit(wanted, &bytes)?;
    let content_type = match media_type::of_picture(&bytes) {
        Some(picture) => picture,
        None if str::from_utf8(&bytes).is_ok() && !bytes.contains(&0) => "text/plain",
        None => "application/octet-stream",
    };
    let mut info = AgentFile::new(wanted.path.clone(), content_type.into(), bytes.len() as u64);
    info.is_inline = wanted.is_inline;
    Ok(CopiedFile { info, bytes })
}

/// A new picture at the same path makes a new question, so that an answer about the old one is
/// never taken for it. A key names one question whatever happens to its files.
fn add_to_input_hash(new: &mut NewQuestion) -> ApiResult<()> {
    if !new.options.attachments.is_empty() {
        new.input_hash = fingerprint(&(&new.input_hash, &new.options.attachments))?;
    }
    if !new.files.is_empty() && new.options.key.is_none() {
        let hashes: Vec<_> = new
            .files
            .iter()
            .map(|file| secret::hash(&file.bytes))
            .collect();
        new.input_hash = fingerprint(&(&new.input_hash, hashes))?;
    }
    Ok(())
}
