//! What Claude Code needs beside its MCP entry: a plugin folder with the hooks, and two settings.

use std::path::{Path, PathBuf};

use etcetera::HomeDirError;
use serde_json::{Value, json};

use super::{BACKGROUND_AFTER, folder, hook};
use crate::clients::additions::{Addition, JsonSetting, Part};
use crate::clients::hooks::{HookCommand, Hooks, Relayed};
use crate::clients::setup::JsonExtras;

pub(super) const HOOKS: Hooks = Hooks {
    for_project,
    obstacle,
    ..Hooks::new(
        Relayed::PromptsAndWaking,
        |relay| Box::pin(hook::run(relay)),
        for_user,
    )
};

/// For a hook that waits for a person. Claude Code would end it after ten minutes.
const WAITING_SECONDS: u64 = 14 * 24 * 3_600;

/// For any other hook. It ends itself within a second.
const QUICK_SECONDS: u64 = 5;

const OWN_TOOLS: &str = "^mcp__ask-user__";

fn for_user(command: &HookCommand) -> Result<Vec<Addition>, HomeDirError> {
    let folder = folder()?;
    let plugin = folder.join("skills/ask-user");
    let manifest = json!({
        "name": "ask-user",
        "description": "Brings prompts and turn ends to the ask-user inbox. Written by `ask-user init`.",
    });
    let mut additions = vec![
        command.own_file(
            plugin.join(".claude-plugin/plugin.json"),
            format!("{manifest:#}\n"),
        ),
        command.own_file(
            plugin.join("hooks/hooks.json"),
            format!("{:#}\n", hooks(command)),
        ),
        command.own_file(
            plugin.join("hooks/register.js"),
            command.fill_in(include_str!("register.js")),
        ),
    ];
    additions.extend(settings(command, folder.join("settings.json")));
    Ok(additions)
}

fn for_project(command: &HookCommand, workspace: &Path) -> Vec<Addition> {
    let path = workspace.join(".claude/settings.local.json");
    // Editors run the hooks in this file too, and would drop `args`. So the command is one line.
    let hook =
        json!({"type": "command", "command": command.shell_line(), "timeout": QUICK_SECONDS});
    let group = json!({"matcher": OWN_TOOLS, "hooks": [hook]});
    let enabled = JsonSetting::Item(json!("ask-user"));
    let mut additions = vec![
        setting(path.clone(), vec!["enabledMcpjsonServers"], enabled, true),
        command.list_item(&path, JsonExtras::PLAIN, "PreToolUse", group),
    ];
    additions.extend(settings(command, path));
    additions
}

/// Our tools only ask, so they need no prompt of their own. And a call must be able to wait.
fn settings(command: &HookCommand, path: PathBuf) -> [Addition; 2] {
    let rule = JsonSetting::Item(json!("mcp__ask-user"));
    [
        setting(
            path.clone(),
            vec!["permissions", "allow"],
            rule,
            command.choices.permissions,
        ),
        setting(
            path,
            vec!["env", BACKGROUND_AFTER],
            JsonSetting::Default(json!("0")),
            true,
        ),
    ]
}

fn setting(
    path: PathBuf,
    keys: Vec<&'static str>,
    setting: JsonSetting,
    is_wanted: bool,
) -> Addition {
    let part = Part::Json {
        extras: JsonExtras::PLAIN,
        keys,
        setting,
    };
    Addition {
        path,
        part,
        is_wanted,
    }
}

fn hooks(command: &HookCommand) -> Value {
    let hook = |seconds: u64| json!({"type": "command", "command": command.program, "args": command.args, "timeout": seconds});
    let quick = json!([{"hooks": [hook(QUICK_SECONDS)]}]);
    let mut doorbell = hook(WAITING_SECONDS);
    doorbell["args"] = json!([command.args.as_slice(), &["--doorbell".to_owned()]].concat());
    doorbell["asyncRewake"] = true.into();
    let doorbell = json!([{"hooks": [doorbell]}]);
    json!({
        "modules": ["./register.js"],
        "hooks": {
            "PermissionRequest": [{"hooks": [hook(WAITING_SECONDS)]}],
            "PreToolUse": [{"matcher": OWN_TOOLS, "hooks": [hook(QUICK_SECONDS)]}],
            "PostToolUse": quick,
            "PostToolUseFailure": quick,
            "UserPromptSubmit": quick,
            "SessionEnd": quick,
            "SessionStart": doorbell,
            "Stop": doorbell,
            "StopFailure": doorbell,
        },
    })
}

fn obstacle() -> Option<String> {
    let path = folder().ok()?.join("settings.json");
    let settings: Value = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
    let path = path.display();
    if settings["disableAllHooks"] == true {
        return Some(format!("`disableAllHooks` in {path} turns its hooks off"));
    }
    let is_disabled = settings["enabledPlugins"]["ask-user@skills-dir"] == false;
    is_disabled.then(|| format!("`enabledPlugins` in {path} turns its plugin off"))
}
