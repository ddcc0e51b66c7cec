//! Describes a product's hooks: how they run, and what must be added to its files for them.

use std::path::{Path, PathBuf};

use etcetera::HomeDirError;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::Product;
use super::additions::{Addition, JsonSetting, Part};
use super::relay::{HookExit, Relay, RelayResult};
use super::setup::JsonExtras;

/// Stands for the hook's command in a product's JavaScript.
const COMMAND_PLACEHOLDER: &str = r#"["ask-user", "hook"]"#;

const PIPE_IMPORT: &str = "import { pipe } from \"../relay/pipe.js\";\n";

const HOOK: &str = "--hook";
const NO_PERMISSIONS: &str = "--no-permissions";

pub(crate) struct Hooks {
    /// Runs `ask-user hook` for this product.
    pub run: fn(&Relay) -> BoxFuture<'_, RelayResult<HookExit>>,
    /// What its hooks bring to the inbox, for `init` and `status` to say.
    pub relayed: Relayed,
    /// What `init` adds to the user's files, beside the MCP entry.
    pub for_user: fn(&HookCommand) -> Result<Vec<Addition>, HomeDirError>,
    /// What `setup` adds to the files of the project in this folder.
    pub for_project: fn(&HookCommand, &Path) -> Vec<Addition>,
    /// Whether `ask-user mcp` runs the hook, for a product that has no other way to start it.
    pub runs_in_mcp: bool,
    /// Looks for a setting or a state of the product's that keeps the hooks from working.
    pub obstacle: fn() -> Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relayed {
    PromptsAndWaking,
    TurnEndsAndWaking,
    Notices,
}

impl Hooks {
    pub(super) const fn new(
        relayed: Relayed,
        run: fn(&Relay) -> BoxFuture<'_, RelayResult<HookExit>>,
        for_user: fn(&HookCommand) -> Result<Vec<Addition>, HomeDirError>,
    ) -> Self {
        Self {
            run,
            relayed,
            for_user,
            for_project: |_, _| Vec::new(),
            runs_in_mcp: false,
            obstacle: || None,
        }
    }

    /// What works with these choices, in a few words.
    pub fn summary(&self, choices: Choices) -> &'static str {
        match self.relayed {
            _ if !choices.hooks => "no hooks",
            Relayed::PromptsAndWaking if choices.permissions => {
                "questions, plans, permissions, turn ends and waking"
            }
            Relayed::PromptsAndWaking => "questions, plans, turn ends and waking",
            Relayed::TurnEndsAndWaking => "turn ends and waking",
            Relayed::Notices => "notices, with no waking",
        }
    }
}

/// What the user lets `init` install.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Choices {
    pub hooks: bool,
    /// Whether to relay requests for permission, and to add a rule that allows our own tools.
    pub permissions: bool,
}

impl Choices {
    pub const ALL: Self = Self {
        hooks: true,
        permissions: true,
    };
    pub const NO_PERMISSIONS: Self = Self {
        permissions: false,
        ..Self::ALL
    };
    pub const NO_HOOKS: Self = Self {
        hooks: false,
        ..Self::ALL
    };
}

impl Product {
    /// The options of its MCP entry, with those that make `ask-user mcp` run its hook.
    pub(crate) fn mcp_options(&self, old: &[String], choices: Choices) -> Vec<String> {
        let mut options = without_options(old, &[HOOK, NO_PERMISSIONS]);
        if self.hooks.runs_in_mcp && choices.hooks {
            options.push(format!("{HOOK}={}", self.id));
            options.extend((!choices.permissions).then(|| NO_PERMISSIONS.into()));
        }
        options
    }
}

fn without_options(options: &[String], flags: &[&str]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut is_dropping = false;
    for word in options {
        // A word that is no flag is the value of the flag before it.
        if word.starts_with("--") {
            is_dropping = flags.contains(&word.split('=').next().unwrap_or_default());
        }
        if !is_dropping {
            kept.push(word.clone());
        }
    }
    kept
}

/// The `ask-user hook` command that a product is to run.
pub(crate) struct HookCommand {
    pub program: String,
    pub args: Vec<String>,
    pub choices: Choices,
}

impl HookCommand {
    /// The hook uses the same server as the MCP entry, whose options are `mcp_options`.
    pub fn new(product: &Product, program: &str, mcp_options: &[String], choices: Choices) -> Self {
        let mut args = vec!["hook".to_owned(), product.id.to_owned()];
        args.extend(without_options(
            mcp_options,
            &["--wait", HOOK, NO_PERMISSIONS],
        ));
        if !choices.permissions {
            args.push(NO_PERMISSIONS.into());
        }
        Self {
            program: program.into(),
            args,
            choices,
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        [&self.program]
            .into_iter()
            .chain(&self.args)
            .map(String::as_str)
    }

    /// For a product that runs its hooks through a shell.
    pub(super) fn shell_line(&self) -> String {
        // Only a NUL cannot be quoted, and no path or argument holds one.
        shlex::try_join(self.words()).unwrap_or_default()
    }

    /// A product's JavaScript, with this command in it.
    pub(super) fn fill_in(&self, script: &str) -> String {
        let command = json!(Vec::from_iter(self.words()));
        script.replacen(COMMAND_PLACEHOLDER, &command.to_string(), 1)
    }

    /// A plugin that imports `relay/pipe.js`, as one file with this command in it.
    pub(super) fn with_pipe(&self, plugin: &str) -> String {
        // opencode would take every export for a plugin.
        let pipe = include_str!("relay/pipe.js").replacen("export function", "function", 1);
        plugin.replacen(PIPE_IMPORT, &self.fill_in(&pipe), 1)
    }

    /// A file that is wanted whenever hooks are.
    pub(super) fn own_file(&self, path: PathBuf, text: String) -> Addition {
        Addition {
            path,
            part: Part::File(text),
            is_wanted: self.choices.hooks,
        }
    }

    /// An item in the list `hooks.EVENT` of a product's settings, wanted whenever hooks are.
    pub(super) fn list_item(
        &self,
        path: &Path,
        extras: JsonExtras,
        event: &'static str,
        item: Value,
    ) -> Addition {
        // The arguments begin with `hook CLIENT`.
        let mark = format!(" {}", self.args.get(..2).unwrap_or_default().join(" "));
        Addition {
            path: path.into(),
            part: Part::Json {
                extras,
                keys: vec!["hooks", event],
                setting: JsonSetting::Hook { item, mark },
            },
            is_wanted: self.choices.hooks,
        }
    }
}
