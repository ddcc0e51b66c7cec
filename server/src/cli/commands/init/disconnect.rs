//! Plans `init --remove`: takes back what `init` wrote, and keeps all data.

use std::path::{Path, PathBuf};

use super::record::{ChangedFile, Record, read_text};
use super::{Plan, Step};
use crate::cli::commands::setup::describe_merge_error;
use crate::cli::config::file::ConfigFile;
use crate::clients::additions::{Addition, Part};
use crate::clients::config_file::{Entry, MergeError};
use crate::clients::hooks::{Choices, HookCommand};
use crate::clients::{PRODUCTS, Product};
use crate::daemon::failure::{Context, Failure};
use crate::daemon::inbox;
use crate::util::file_edit::FileEdit;
use crate::util::secret;

/// With `named` agents, the inbox stays on for the others.
pub(super) fn plan(named: &[&'static Product]) -> Result<Plan, Failure> {
    let mut plan = Plan::default();
    let mut record = Record::read()?;
    for product in PRODUCTS {
        let is_named = named.iter().any(|named| named.id == product.id);
        if !is_named && !named.is_empty() {
            continue;
        }
        let is_own = |_: &PathBuf, file: &mut ChangedFile| file.client == product.id;
        let files: Vec<_> = record.files.extract_if(.., is_own).collect();
        if is_named && files.is_empty() {
            let state = format!("`init` has not connected {}.", product.name);
            plan.steps.push(Step::NoChange(state));
        }
        if !files.is_empty() {
            disconnect(product, files, &mut plan)?;
        }
    }
    if named.is_empty() {
        turn_off_inbox(&mut plan)?;
    }
    plan.edits.push(record.into_edit()?);
    Ok(plan)
}

fn disconnect(
    product: &Product,
    files: Vec<(PathBuf, ChangedFile)>,
    plan: &mut Plan,
) -> Result<(), Failure> {
    let name = product.name;
    // Taking an addition out goes by its place, and needs no real command.
    let hook = HookCommand::new(product, "", &[], Choices::ALL);
    let additions = (product.hooks.for_user)(&hook).context("cannot find the home folder")?;
    let mut edits = Vec::new();
    for (path, changed) in files {
        let before = read_text(&path)?;
        let file = File {
            product,
            path: &path,
            original: changed.before.as_deref(),
        };
        let after = match &before {
            Some(text) if secret::hash(text) == changed.after_hash => Ok(changed.before.clone()),
            Some(text) => file.without_ours(text, &additions),
            None => Ok(None),
        };
        let after = after.map_err(|error| {
            let problem = describe_merge_error(&path, &error);
            Failure::new(format!("{problem}\nMend it, and run this again."))
        })?;
        if file.had_entry() {
            let path = path.display();
            plan.notices.push(format!(
                "{name} had an entry before `init`, so one stays in {path}"
            ));
        }
        edits.push(FileEdit {
            path,
            before,
            after,
            is_secret: false,
        });
    }
    edits.retain(FileEdit::changes_file);
    if edits.is_empty() {
        plan.steps.push(Step::NoChange(format!(
            "Nothing that `init` added for {name} is left."
        )));
    } else {
        plan.change(edits, ["disconnect", "Disconnected"], name);
        plan.notices.push(format!(
            "If {name} is running, restart it. Until then it goes on using ask-user."
        ));
    }
    Ok(())
}

/// A file that `init` changed.
struct File<'a> {
    product: &'a Product,
    path: &'a Path,
    /// Its text before that.
    original: Option<&'a str>,
}

impl File<'_> {
    fn had_entry(&self) -> bool {
        let setup = &self.product.setup;
        let found = Entry::of(setup).options_in(self.original.unwrap_or_default(), setup.syntax);
        matches!(found, Ok(Some(_)))
    }

    /// For a file that has been edited since. `None` stands for no file.
    fn without_ours(
        &self,
        text: &str,
        additions: &[Addition],
    ) -> Result<Option<String>, MergeError> {
        let setup = &self.product.setup;
        let mut text = text.to_owned();
        // A variable may have moved the product's folder since, so only the names are compared.
        let is_in_file = |addition: &&Addition| addition.path.file_name() == self.path.file_name();
        for addition in additions.iter().filter(is_in_file) {
            let rest = addition.remove_from(Some(&text), self.original)?;
            if let Part::File(_) = addition.part {
                return Ok(rest);
            }
            text = rest.unwrap_or_default();
        }
        if self.had_entry() {
            return Ok(Some(text));
        }
        let original = self.original.unwrap_or_default();
        Entry::of(setup)
            .remove(&text, original, setup.syntax)
            .map(Some)
    }
}

fn turn_off_inbox(plan: &mut Plan) -> Result<(), Failure> {
    let file = ConfigFile::read()?;
    if file.value("inbox").and_then(|value| value.as_str()) != Some("user") {
        plan.steps
            .push(Step::NoChange("Your inbox is already off.".into()));
        return Ok(());
    }
    plan.change(
        vec![file.unset("inbox")?],
        ["turn off", "Turned off"],
        "your inbox",
    );
    plan.notices.push(format!(
        "Its data stays in {}. Questions that still wait there stay open, but only \
         `ask-user list --inbox user` and `ask-user open --inbox user` show them now.",
        inbox::data_folder()?.display()
    ));
    for key in ["store", "listen", "public-url", "retention"] {
        if file.value(key).is_some() {
            plan.notices.push(format!(
                "With the inbox off, `{key}` applies to every workspace's server. \
                 To end that, run `ask-user config unset {key}`."
            ));
        }
    }
    Ok(())
}
