//! Says for each agent what is connected, and what is broken.

use std::fs;
use std::path::Path;

use serde::Serialize;

use crate::cli::commands::init::is_installed;
use crate::cli::commands::setup::describe_merge_error;
use crate::clients::additions::Addition;
use crate::clients::config_file::Entry;
use crate::clients::hooks::{Choices, HookCommand};
use crate::clients::{PRODUCTS, Product};

#[derive(Serialize)]
pub(super) struct AgentStatus {
    pub id: &'static str,
    pub name: &'static str,
    /// What is connected, in words.
    pub state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// The agents that are installed, or that the workspace connects.
pub(super) fn all(workspace: &Path) -> Vec<AgentStatus> {
    let mut statuses = Vec::new();
    for product in PRODUCTS {
        let (state, problem) = match state(product, workspace) {
            Ok(Some(state)) => (state, None),
            Ok(None) if is_installed(product) => (
                format!("not connected; `ask-user init {}` connects it", product.id),
                None,
            ),
            Ok(None) => continue,
            Err(problem) => (
                "broken".into(),
                Some(format!("{}: {problem}", product.name)),
            ),
        };
        statuses.push(AgentStatus {
            id: product.id,
            name: product.name,
            state,
            problem,
        });
    }
    statuses
}

/// `None` if it is not connected. The error says what is broken.
fn state(product: &Product, workspace: &Path) -> Result<Option<String>, String> {
    let (Ok(user_file), Ok(project_file)) =
        ((product.setup.user.file)(), (product.setup.file)(workspace))
    else {
        return Ok(None);
    };
    let Some(command) = command_in(product, &user_file)? else {
        let is_in_project = command_in(product, &project_file)?.is_some();
        return Ok(is_in_project.then(|| "tools in this project, no hooks".into()));
    };
    let remedy = format!("Run `ask-user init {}` again", product.id);
    let Some((program, arguments)) = command.split_first() else {
        return Ok(Some("tools from an address, no hooks".into()));
    };
    // A bare name is looked up on the agent's PATH, which may differ from this command's.
    let path = Path::new(program);
    if path.is_absolute() && !path.is_file() {
        return Err(format!(
            "it is to run {program}, which does not exist. {remedy}"
        ));
    }
    let options = arguments.get(1..).unwrap_or_default();
    let Some(choices) = installed_choices(product, program, options) else {
        return Err(format!(
            "its hooks are incomplete or from another version. {remedy}"
        ));
    };
    if choices.hooks
        && let Some(obstacle) = (product.hooks.obstacle)()
    {
        return Err(obstacle);
    }
    Ok(Some(format!("tools, {}", product.hooks.summary(choices))))
}

fn command_in(product: &Product, path: &Path) -> Result<Option<Vec<String>>, String> {
    let text = fs::read_to_string(path).unwrap_or_default();
    // An agent's file that is broken is no concern of ours unless it is meant to connect us.
    if !text.contains("ask-user") {
        return Ok(None);
    }
    let command = Entry::of(&product.setup).command_in(&text, product.setup.syntax);
    command.map_err(|error| describe_merge_error(path, &error))
}

/// The choices for which `init` would write the hooks as they are. `None` if there are none.
fn installed_choices(product: &Product, program: &str, options: &[String]) -> Option<Choices> {
    let additions = |choices| {
        let hook = HookCommand::new(product, program, options, choices);
        (product.hooks.for_user)(&hook).unwrap_or_default()
    };
    let without_hooks = additions(Choices::NO_HOOKS);
    let is_installed = |choices: &Choices| {
        let mut wanted = product.mcp_options(options, *choices);
        let mut found = options.to_vec();
        wanted.sort();
        found.sort();
        // A setting that is wanted even without hooks is the user's to change.
        let mut parts = additions(*choices).into_iter().zip(&without_hooks);
        wanted == found && parts.all(|(addition, other)| other.is_wanted || is_as_wanted(&addition))
    };
    [Choices::ALL, Choices::NO_PERMISSIONS, Choices::NO_HOOKS]
        .into_iter()
        .find(is_installed)
}

fn is_as_wanted(addition: &Addition) -> bool {
    let text = fs::read_to_string(&addition.path).ok();
    let changed = if addition.is_wanted {
        addition.add_to(text.as_deref()).map(Some)
    } else {
        addition.remove_from(text.as_deref(), None)
    };
    changed.is_ok_and(|changed| changed == text)
}
