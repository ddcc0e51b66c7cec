//! Plans `init`: the key that turns on the user's inbox, and an entry and hooks for each agent.

use std::env;
use std::path::{Path, PathBuf};

use super::record::{Record, read_text};
use super::{Plan, Step};
use crate::cli::commands::setup::{describe_merge_error, path_text};
use crate::cli::config::file::ConfigFile;
use crate::cli::options::GlobalOptions;
use crate::clients::additions::Addition;
use crate::clients::config_file::{Entry, MergeError};
use crate::clients::hooks::{Choices, HookCommand};
use crate::clients::setup::ServerCommand;
use crate::clients::{PRODUCTS, Product, variables};
use crate::daemon::failure::{Context, Failure};
use crate::daemon::inbox::Inbox;
use crate::daemon::program;
use crate::daemon::retention;
use crate::util::file_edit::FileEdit;

/// The options that win over the user's inbox.
const OTHER_SERVER: [&str; 3] = ["data", "url", "store"];

pub(super) fn plan(
    named: &[&'static Product],
    choices: Choices,
    options: &GlobalOptions,
) -> Result<Plan, Failure> {
    let mut plan = Plan::default();
    check_options(options, &mut plan)?;
    turn_on_inbox(&mut plan)?;

    let mut record = Record::read()?;
    let mut is_any_chosen = false;
    for product in PRODUCTS {
        let is_chosen = match named {
            [] => is_installed(product),
            named => named.iter().any(|named| named.id == product.id),
        };
        if is_chosen {
            connect(product, choices, options, &mut record, &mut plan)?;
        }
        is_any_chosen |= is_chosen;
    }
    if !is_any_chosen {
        let ids: Vec<&str> = PRODUCTS.iter().map(|product| product.id).collect();
        plan.notices.push(format!(
            "No installed agent was found. To connect one, run `ask-user init CLIENT` with one \
             of {}.",
            ids.join(", ")
        ));
    }
    if options.client.url.is_none() {
        let kept = retention::describe(options.client.server.retention.as_deref());
        plan.notices.push(format!("Your inbox keeps {kept}."));
    }
    // This is written first, so that `--remove` also undoes an `init` that was killed.
    plan.edits.insert(0, record.into_edit()?);
    Ok(plan)
}

fn check_options(options: &GlobalOptions, plan: &mut Plan) -> Result<(), Failure> {
    let mut winner = OTHER_SERVER.into_iter().find(|id| options.is_given(id));
    if options.inbox == Some(Inbox::Workspace) {
        winner = Some("inbox");
    }
    if let Some(name) = winner {
        return Err(Failure::bad_input(format!(
            "--{name} or ASK_USER_{} chooses another inbox than the one that `init` turns on. \
             Leave it out. To use it for all projects, save it with `ask-user config set`.",
            name.to_uppercase()
        )));
    }
    if options.inbox() != Inbox::User {
        let key = if options.client.url.is_some() {
            "url"
        } else {
            "data"
        };
        plan.notices.push(format!(
            "Your configuration has `{key}`, so the agents use that server and not your inbox."
        ));
    }
    if !options.client.server.to_arguments().is_empty() {
        plan.notices.push(
            "`init` saves none of the server options that it was given. \
             To keep one, use `ask-user config set`."
                .into(),
        );
    }
    Ok(())
}

fn turn_on_inbox(plan: &mut Plan) -> Result<(), Failure> {
    let file = ConfigFile::read()?;
    if file.value("inbox").and_then(|value| value.as_str()) == Some("user") {
        let state = format!("Your inbox is already on, in {}", file.path.display());
        plan.steps.push(Step::NoChange(state));
        return Ok(());
    }
    let edit = file.set("inbox", &"user".into())?;
    plan.change(vec![edit], ["turn on", "Turned on"], "your inbox");
    Ok(())
}

pub(in crate::cli::commands) fn is_installed(product: &Product) -> bool {
    let user = &product.setup.user;
    (user.folder)().is_ok_and(|folder| folder.is_dir())
        || (user.file)().is_ok_and(|file| file.exists())
        || program::find_on_path(user.program).is_some()
}

fn connect(
    product: &Product,
    choices: Choices,
    options: &GlobalOptions,
    record: &mut Record,
    plan: &mut Plan,
) -> Result<(), Failure> {
    let name = product.name;
    let setup = &product.setup;
    let path = (setup.user.file)().context("cannot find the home folder")?;
    let before = read_text(&path)?;
    let old_text = before.as_deref().unwrap_or_default();
    let cannot_merge = |error| cannot_merge(&path, &error);

    let mut entry = Entry::of(setup);
    let old_options = entry
        .options_in(old_text, setup.syntax)
        .map_err(cannot_merge)?;
    let kept_options = product.mcp_options(old_options.as_deref().unwrap_or_default(), choices);
    let server = server_command(&kept_options, options)?;
    if let Some(option) = option_that_leads_elsewhere(&server) {
        plan.notices.push(format!(
            "{name} keeps its {option}, which ties it to one server or project. \
             To end that, remove the option from {}",
            path.display()
        ));
    }
    entry.settings = (setup.entry)(&server);
    let after = entry
        .merge(old_text.as_bytes(), setup.syntax)
        .map_err(cannot_merge)?;
    let mut edits = vec![FileEdit {
        path,
        before,
        after: Some(after),
        is_secret: false,
    }];
    let hook = HookCommand::new(product, &server.program, &server.args[1..], choices);
    for addition in (product.hooks.for_user)(&hook).context("cannot find the home folder")? {
        apply(&addition, &mut edits, record)?;
    }
    edits.retain(FileEdit::changes_file);
    let summary = product.hooks.summary(choices);
    if edits.is_empty() {
        plan.steps.push(Step::NoChange(format!(
            "{name} is already connected: tools, {summary}"
        )));
        return Ok(());
    }
    for edit in &edits {
        record.note(product, edit);
    }
    let object = format!("{name} from its next start: tools, {summary}");
    plan.change(edits, ["connect", "Connected"], &object);
    Ok(())
}

/// Puts the addition in its file's edit. One that is not wanted is taken out, if `init` added it.
fn apply(addition: &Addition, edits: &mut Vec<FileEdit>, record: &Record) -> Result<(), Failure> {
    let path = &addition.path;
    let earlier = record.files.get(path);
    if !addition.is_wanted && earlier.is_none() {
        return Ok(());
    }
    let edit =
        FileEdit::find_or_add(edits, path).context(format!("cannot read {}", path.display()))?;
    let text = edit.after.as_deref();
    let after = match earlier {
        Some(earlier) if !addition.is_wanted => {
            addition.remove_from(text, earlier.before.as_deref())
        }
        _ => addition.add_to(text).map(Some),
    };
    edit.after = after.map_err(|error| cannot_merge(path, &error))?;
    Ok(())
}

fn cannot_merge(path: &Path, error: &MergeError) -> Failure {
    let problem = describe_merge_error(path, error);
    Failure::new(format!(
        "{problem}\nMend it, or name only the other agents: `ask-user init CLIENT...`"
    ))
}

/// An entry that is already there keeps its own options.
fn server_command(
    old_options: &[String],
    options: &GlobalOptions,
) -> Result<ServerCommand, Failure> {
    let mut args = vec!["mcp".to_owned()];
    args.extend_from_slice(old_options);
    // Many agents would not pass these variables on, and `mcp` would then find no inbox.
    for (variable, flag, _) in options.homes() {
        let folder = env::var_os(variable).map(PathBuf::from);
        let Some(folder) = folder.filter(|folder| folder.is_absolute()) else {
            continue;
        };
        let start = format!("{flag}=");
        args.retain(|argument| !argument.starts_with(&start));
        if !args.iter().any(|argument| argument == flag) {
            args.push(start + &path_text(&folder)?);
        }
    }
    Ok(ServerCommand {
        // An editor that is started from the desktop may have a shorter `PATH` than this shell.
        program: path_text(&program::lasting_path())?,
        args,
        timeout_seconds: None,
        variables: variables::all(GlobalOptions::variables()),
    })
}

fn option_that_leads_elsewhere(server: &ServerCommand) -> Option<&str> {
    for argument in &server.args {
        let flag = argument.split('=').next()?;
        let name = flag.strip_prefix("--").unwrap_or_default();
        if OTHER_SERVER.contains(&name) || name == "workspace" || argument == "--inbox=workspace" {
            return Some(flag);
        }
    }
    None
}
