//! The files that this tab is uploading. They outlive the form, so the person can leave it and come
//! back.
//!
//! A file's name goes into the draft before its upload starts, and leaves it when the file is
//! attached. So a file that never arrives is still known of after a reload, and on any other
//! device.

use ask_user_shared::QuestionId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;

use crate::browser::api::Api;
use crate::connection::Connection;
use crate::draft::open::OpenDraft;
use crate::draft::sync::DraftSync;
use crate::draft::{Draft, awaited_control};
use crate::response::Failure;
use crate::words::OUT_OF_DATE;

#[derive(Clone, PartialEq)]
struct Upload {
    id: QuestionId,
    control: String,
    name: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Uploads {
    api: Api,
    connection: Connection,
    drafts: DraftSync,
    running: RwSignal<Vec<Upload>>,
    /// Each with the reason.
    failed: RwSignal<Vec<(Upload, String)>>,
}

impl Uploads {
    pub fn new(api: Api, connection: Connection, drafts: DraftSync) -> Self {
        Self {
            api,
            connection,
            drafts,
            running: RwSignal::default(),
            failed: RwSignal::default(),
        }
    }

    /// The names of the files that are on their way from this tab to a field.
    pub fn running(self, draft: OpenDraft, control: &str) -> Vec<String> {
        let key = draft.key.read_value();
        let running = self.running.read();
        let own = running
            .iter()
            .filter(|upload| upload.id == key.id && upload.control == control);
        own.map(|upload| upload.name.clone()).collect()
    }

    /// The names of the files that a field waits for, and that this tab is not uploading.
    pub fn unfinished(self, draft: OpenDraft, control: &str) -> Vec<String> {
        let mut names = draft.values.read().all(&awaited_control(control)).to_vec();
        for name in self.running(draft, control) {
            remove_one(&mut names, &name);
        }
        names
    }

    /// Why this tab's last upload of the file failed, if it did.
    pub fn failure(self, draft: OpenDraft, control: &str, name: &str) -> Option<String> {
        let upload = Upload {
            id: draft.key.read_value().id.clone(),
            control: control.into(),
            name: name.into(),
        };
        self.failed
            .read()
            .iter()
            .rev()
            .find(|(failed, _)| *failed == upload)
            .map(|(_, why)| why.clone())
    }

    pub fn start(self, draft: OpenDraft, control: &str, file: File) {
        let key = draft.key.get_value();
        let upload = Upload {
            id: key.id.clone(),
            control: control.into(),
            name: file.name(),
        };
        let awaited = awaited_control(control);
        let is_retry = untrack(|| self.unfinished(draft, control)).contains(&upload.name);
        if !is_retry {
            let mut names = draft.values.read_untracked().all(&awaited).to_vec();
            names.push(upload.name.clone());
            draft.set(&awaited, &names);
        }
        self.failed.write().retain(|(failed, _)| *failed != upload);
        self.running.write().push(upload.clone());
        spawn_local(async move {
            let uploaded = self
                .connection
                .observe(self.api.upload(&key.id, file).await);
            remove_one(&mut self.running.write(), &upload);
            let why = match uploaded {
                Ok(file) => {
                    return self.drafts.edit(&key, &key.defaults, |draft| {
                        let names = awaited_without(&draft, &upload.control, &upload.name);
                        draft
                            .with(&awaited, &names)
                            .with_files(&upload.control, |files| files.push(file))
                    });
                }
                Err(Failure::Unreachable) => "The server did not reply. Try again.".into(),
                Err(Failure::Unreadable) => OUT_OF_DATE.into(),
                Err(Failure::SignedOut(_)) => "Sign in, then try again.".into(),
                Err(Failure::Refused(error)) => error.to_string(),
            };
            self.failed.write().push((upload, why));
        });
    }
}

/// The person has chosen to do without a file that did not arrive.
pub(crate) fn leave_out(draft: OpenDraft, control: &str, name: &str) {
    let names = awaited_without(&draft.values.read_untracked(), control, name);
    draft.set(&awaited_control(control), &names);
}

fn awaited_without(draft: &Draft, control: &str, name: &str) -> Vec<String> {
    let mut names = draft.all(&awaited_control(control)).to_vec();
    remove_one(&mut names, &name.to_owned());
    names
}

/// Two files can have one name: every pasted screenshot is `image.png`.
fn remove_one<T: PartialEq>(items: &mut Vec<T>, item: &T) {
    if let Some(index) = items.iter().position(|other| other == item) {
        items.remove(index);
    }
}
