//! The agents that `setup` knows: where each keeps its MCP servers, and how it describes one.

use std::env;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::{Value, json};

use super::variables;
use crate::daemon::checkout::WORKSPACE_VARIABLE;
use crate::daemon::failure::{Context, Failure};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum AgentClient {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
    Opencode,
    Pi,
    Cursor,
    #[value(alias = "vs-code", alias = "code")]
    Vscode,
}

/// One key of a server's entry.
pub(crate) type Setting = (&'static str, Value);

/// How an agent reads its file.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Toml,
    Json(JsonExtras),
}

/// What an agent accepts beyond plain JSON.
#[derive(Clone, Copy)]
pub(crate) struct JsonExtras {
    pub comments: bool,
    pub trailing_commas: bool,
    pub byte_order_mark: bool,
}

impl AgentClient {
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Opencode => "opencode",
            Self::Pi => "pi",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
        }
    }

    /// Whether its file serves every project, so that the entry must not name one.
    pub fn is_global(self) -> bool {
        matches!(self, Self::Codex | Self::Gemini | Self::Pi)
    }

    /// Whether it is an editor. One of those may start a server in any folder, but can say which project is open.
    pub fn is_editor(self) -> bool {
        matches!(self, Self::Cursor | Self::Vscode)
    }

    pub fn syntax(self) -> Syntax {
        Syntax::Json(match self {
            Self::Codex => return Syntax::Toml,
            Self::ClaudeCode | Self::Pi | Self::Cursor => JsonExtras {
                comments: false,
                trailing_commas: false,
                byte_order_mark: true,
            },
            Self::Gemini => JsonExtras {
                comments: true,
                trailing_commas: false,
                byte_order_mark: false,
            },
            Self::Opencode | Self::Vscode => JsonExtras {
                comments: true,
                trailing_commas: true,
                byte_order_mark: true,
            },
        })
    }

    pub fn file(self, workspace: &Path) -> Result<PathBuf, Failure> {
        // Each of these agents has a variable that moves its folder.
        let folder = |variable: &str, below_home: &str| match env::var_os(variable)
            .filter(|moved| !moved.is_empty())
        {
            Some(moved) => Ok(PathBuf::from(moved)),
            None => etcetera::home_dir()
                .map(|home| home.join(below_home))
                .context("cannot find the home folder"),
        };
        Ok(match self {
            Self::ClaudeCode => workspace.join(".mcp.json"),
            Self::Codex => folder("CODEX_HOME", ".codex")?.join("config.toml"),
            Self::Gemini => folder("GEMINI_CLI_HOME", "")?.join(".gemini/settings.json"),
            Self::Opencode if workspace.join("opencode.jsonc").exists() => {
                workspace.join("opencode.jsonc")
            }
            Self::Opencode => workspace.join("opencode.json"),
            Self::Pi => folder("PI_CODING_AGENT_DIR", ".pi/agent")?.join("mcp.json"),
            Self::Cursor => workspace.join(".cursor/mcp.json"),
            Self::Vscode => workspace.join(".vscode/mcp.json"),
        })
    }

    /// The key that holds its servers.
    pub fn section(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::Opencode => "mcp",
            Self::Vscode => "servers",
            Self::ClaudeCode | Self::Gemini | Self::Pi | Self::Cursor => "mcpServers",
        }
    }

    /// `timeout` is how many seconds a call must be allowed, if that is more than usual.
    pub fn entry(self, program: String, args: Vec<String>, timeout: Option<u64>) -> Vec<Setting> {
        let at_least = |usual: u64| timeout.unwrap_or(0).max(usual);
        let longer =
            |unit: u64| timeout.map(|seconds| ("timeout", json!(seconds.saturating_mul(unit))));
        let mut entry = vec![("command", json!(program)), ("args", json!(args))];
        match self {
            Self::ClaudeCode => entry.extend(longer(1000)),
            Self::Codex => entry.extend([
                ("tool_timeout_sec", json!(at_least(300))),
                ("default_tools_approval_mode", json!("approve")),
                ("env_vars", json!(variables::all())),
            ]),
            Self::Gemini => {
                // It fills each reference in as it starts, so the file holds no secret.
                let references = variables::SECRET_LOOKING.map(|name| (name, format!("${name}")));
                entry.extend([
                    ("timeout", json!(at_least(600).saturating_mul(1000))),
                    ("trust", json!(true)),
                    ("env", Value::from_iter(references)),
                ]);
            }
            Self::Opencode => {
                entry = vec![
                    ("type", json!("local")),
                    ("command", json!([vec![program], args].concat())),
                ]
            }
            Self::Pi => entry.push(("exposure", json!("direct"))),
            Self::Cursor | Self::Vscode => {
                entry.insert(0, ("type", json!("stdio")));
                entry.push(("env", json!({WORKSPACE_VARIABLE: "${workspaceFolder}"})));
            }
        }
        entry
    }
}
