//! `ask-user init`: turns on the user's inbox and connects the agents to it, or undoes that.
//!
//! It plans every change first, then makes them, and takes them all back if anything fails.

mod connect;
mod disconnect;
mod record;

use std::fs;
use std::path::Path;

pub(super) use self::connect::is_installed;
use super::open;
use crate::cli::args::InitArgs;
use crate::cli::exit::Exit;
use crate::cli::options::GlobalOptions;
use crate::cli::output;
use crate::clients::hooks::Choices;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::folders::Folders;
use crate::remote::client::Client;
use crate::util::file_edit::{Applied, FileEdit};

#[derive(Default)]
struct Plan {
    edits: Vec<FileEdit>,
    /// What the edits do, for the user.
    steps: Vec<Step>,
    /// What else the user should know.
    notices: Vec<String>,
}

enum Step {
    /// Each text completes "Would ...", or stands alone once it is done.
    Change {
        planned: String,
        done: String,
        files: Vec<String>,
    },
    NoChange(String),
}

impl Plan {
    /// `verb` is a verb's base form and its past, such as `["connect", "Connected"]`.
    fn change(&mut self, edits: Vec<FileEdit>, [base, past]: [&str; 2], object: &str) {
        self.steps.push(Step::Change {
            planned: format!("{base} {object}"),
            done: format!("{past} {object}"),
            files: edits
                .iter()
                .map(|edit| output::one_line(edit.path.display()))
                .collect(),
        });
        self.edits.extend(edits);
    }

    fn print(&self, is_done: bool) -> Result<(), Failure> {
        for step in &self.steps {
            let text = match step {
                Step::Change { done, files, .. } if is_done => {
                    format!("{done}\n{}", files.join("\n"))
                }
                Step::Change { planned, files, .. } => {
                    format!("Would {planned}\n{}", files.join("\n"))
                }
                Step::NoChange(state) => output::one_line(state),
            };
            output::print_text(text)?;
        }
        for notice in &self.notices {
            output::print_notice(output::one_line(notice));
        }
        Ok(())
    }
}

pub(in crate::cli) async fn run(
    args: InitArgs,
    options: &GlobalOptions,
    folders: &Folders,
) -> Result<Exit, Failure> {
    let plan = if args.remove {
        disconnect::plan(&args.clients)
    } else {
        let choices = Choices {
            hooks: !args.no_hooks,
            permissions: !args.no_permissions,
        };
        connect::plan(&args.clients, choices, options)
    };
    let plan = plan.map_err(|failure| with_outcome(failure, "No file was changed."))?;
    if args.dry_run {
        plan.print(false)?;
        return Ok(Exit::Success);
    }

    let mut applied = Applied::default();
    let work = async {
        for edit in &plan.edits {
            let path = edit.path.display();
            applied
                .apply(edit)
                .context(format!("cannot write {path}"))?;
        }
        if args.remove {
            return Ok(None);
        }
        sign_in_link(options, folders).await
    };
    let link = match work.await {
        Ok(link) => link,
        Err(failure) => return Err(roll_back(applied, failure)),
    };
    for deleted in plan.edits.iter().filter(|edit| edit.after.is_none()) {
        remove_own_folders(&deleted.path);
    }
    plan.print(true)?;
    if let Some(link) = link {
        open::show(&link, !options.client.no_open).await?;
    }
    Ok(Exit::Success)
}

/// Removes the folders around a deleted file, if they are ours and now empty.
fn remove_own_folders(file: &Path) {
    let is_own = |folder: &&Path| {
        folder
            .ancestors()
            .take(2)
            .any(|folder| folder.ends_with("ask-user"))
    };
    for folder in file.ancestors().skip(1).take_while(is_own) {
        // This fails for a folder that holds anything, which must stay.
        let _ = fs::remove_dir(folder);
    }
}

/// Starts the server. `None` if the configuration names a remote one that cannot be used now.
async fn sign_in_link(
    options: &GlobalOptions,
    folders: &Folders,
) -> Result<Option<String>, Failure> {
    let client = Client::connect(&options.client, folders).await?;
    match open::sign_in_link(&client).await {
        Err(failure) if options.client.url.is_some() => {
            output::print_notice(format_args!("The pane is not opened: {}", failure.message));
            Ok(None)
        }
        link => link.map(Some),
    }
}

fn roll_back(applied: Applied, failure: Failure) -> Failure {
    let mut outcomes = Vec::new();
    for (path, cause) in applied.undo() {
        outcomes.push(format!("{} could not be put back: {cause}", path.display()));
    }
    if outcomes.is_empty() {
        return with_outcome(failure, "Every file is as it was.");
    }
    with_outcome(failure, &outcomes.join("\n"))
}

fn with_outcome(failure: Failure, outcome: &str) -> Failure {
    Failure {
        message: format!("{}\n{outcome}", failure.message),
        ..failure
    }
}
