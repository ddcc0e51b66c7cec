//! The commands and their own arguments. The doc comments here are the help text.

mod agents;
mod asking;
mod connect;
mod team;

use std::path::PathBuf;
use std::time::Duration;

use ask_user_shared::SessionId;
use clap::builder::BoolishValueParser;
use clap::{Args, Parser, Subcommand};

pub(super) use self::agents::{HookArgs, InitArgs, RelayArgs, ServeMcpArgs, SetupArgs};
pub(super) use self::asking::{ApproveArgs, ApproverArgs, AskArgs, CallArgs, GateArgs, ReviewArgs};
pub(super) use self::connect::{
    ConnectAction, ConnectArgs, ConnectionArgs, NewConnectionArgs, NtfyArgs, SetConnectionArgs,
    TelegramArgs,
};
pub(super) use self::team::{AuditArgs, NewTokenArgs, TokenAction, TokenArgs};
use super::options::GlobalOptions;
use crate::transfer::Format;
use crate::util::age::parse_age;

const EXAMPLES: &str = "\
Examples:
  ask-user init
  ask-user ask --confirm 'Deploy to production?' && ./deploy
  ask-user ask --text 'Which region?' --choice eu --choice us
  ask-user ask form.json
  ask-user review draft.md --save-as docs/plan.md
  ask-user setup claude-code --write

Exit status: 0 answered, approved or accepted; 1 cancelled, denied, rejected, or No to --confirm; \
2 bad usage or input; 3 a conflict or any other failure; 4 approved with edits, with \
--editable; 5 no decision, with --detailed-exit.";

/// Lets an AI agent or a script stop and ask a person.
#[derive(Parser)]
#[command(name = "ask-user", version, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: GlobalOptions,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Ask a person to approve an action; exit 0 only if they do
    Approve(ApproveArgs),
    /// Ask a question, wait for the answer, and print it as JSON
    Ask(AskArgs),
    /// List every decision: when, who, what, and the verdict
    Audit(AuditArgs),
    /// Call any tool, wait for its result, and print it as JSON
    Call(CallArgs),
    /// Print a shell's script for completing commands with Tab
    Completions(CompletionsArgs),
    /// Read or change your configuration file, which can hold any option and tokens
    Config(ConfigArgs),
    /// Connect your phone by ntfy or Telegram; alone, print how a program calls the tools
    Connect(ConnectArgs),
    /// Write everything to a file, as a backup or for another store
    Export(ExportArgs),
    /// Record or list remarks about sessions, which no agent sees
    Feedback(FeedbackArgs),
    /// Relay an agent's own prompts to the inbox; `init` has the agent run this
    Hook(HookArgs),
    /// Add an export, or a file of the TypeScript plugin's, to the store
    Import(ImportArgs),
    /// Turn on one inbox for all your projects, connect your agents to it, and open it
    Init(InitArgs),
    /// List the questions that wait for an answer
    List(ListArgs),
    /// Print everything that happened in a session
    Log(LogArgs),
    /// Serve the tools to an agent over MCP, on standard input and output
    Mcp(ServeMcpArgs),
    /// Open the pane, the web page where you answer, and sign in
    Open(OpenArgs),
    /// Delete old sessions, with their files
    Prune(PruneArgs),
    /// Have a file or your uncommitted changes reviewed, wait for the verdict, and print it as JSON
    Review(ReviewArgs),
    /// Rebuild a damaged journal from the lines that are whole, keeping the original
    Salvage,
    /// Run the server in the foreground
    Serve(ServeArgs),
    /// Print the configuration that connects an agent, or write it to the agent's file
    Setup(SetupArgs),
    /// Show whether the server runs and what waits, or what is wrong with the set-up
    Status(JsonArgs),
    /// Stop the server; its questions are kept
    Stop(StopArgs),
    /// Add, list, change or revoke the tokens of named people and agents
    Token(TokenArgs),
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  ask-user completions bash > ~/.local/share/bash-completion/completions/ask-user
  ask-user completions fish > ~/.config/fish/completions/ask-user.fish")]
pub(super) struct CompletionsArgs {
    /// The shell
    pub shell: clap_complete::Shell,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  ask-user feedback add --session release-7 'It asked before running the tests'
  ask-user feedback list --json")]
pub(super) struct FeedbackArgs {
    #[command(subcommand)]
    pub action: FeedbackAction,
    #[command(flatten)]
    pub output: JsonArgs,
}

#[derive(Subcommand)]
pub(super) enum FeedbackAction {
    /// Record a remark about the session that --session names, or about a new one
    Add {
        /// The remark
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// List the remarks about the session that --session names, or about all
    List,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  ask-user export backup.jsonl
  ask-user export | ask-user import --store postgres://ask@db/ask -")]
pub(super) struct ExportArgs {
    /// The file to write or replace, or - for standard output
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// What to write
    #[arg(long, env = "ASK_USER_FORMAT", default_value = "archive")]
    pub format: Format,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  ask-user import backup.jsonl
  ask-user import ../old-project/.boring/ask-user.json")]
pub(super) struct ImportArgs {
    /// The file to read, or - for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub output: JsonArgs,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  ask-user prune --older-than 90d
  ask-user prune --older-than 1year --undelivered")]
pub(super) struct PruneArgs {
    /// Only sessions in which nothing has happened for this long, such as 90d or 12h
    #[arg(long, env = "ASK_USER_OLDER_THAN", value_name = "AGE", value_parser = parse_age)]
    pub older_than: Duration,
    /// Also those with an answer, a message or accepted content that has not reached its agent
    #[arg(long, env = "ASK_USER_UNDELIVERED", value_parser = BoolishValueParser::new())]
    pub undelivered: bool,
    #[command(flatten)]
    pub output: JsonArgs,
}

#[derive(Args)]
#[command(after_help = "\
A flag beats a variable, which beats the file.

Examples:
  ask-user config set webhook https://ntfy.sh/my-secret-topic
  ask-user config set retention 90d
  ask-user config set agent-token - < token.txt")]
pub(super) struct ConfigArgs {
    #[command(subcommand)]
    pub action: ConfigAction,
}

#[derive(Subcommand)]
pub(super) enum ConfigAction {
    /// Print a key's value, even a secret one; exit with status 1 if it has none
    Get {
        /// An option's name without its dashes, or agent-token, person-token or webhook-secret
        key: String,
    },
    /// Check a value and save it, keeping the rest of the file
    Set {
        /// An option's name without its dashes, or agent-token, person-token or webhook-secret
        key: String,
        /// The value, or - to read it from standard input
        value: String,
    },
    /// Remove a key, keeping the rest of the file
    Unset {
        /// The key
        key: String,
    },
    /// Print the file's path and its keys, with secrets masked
    List,
}

#[derive(Args)]
pub(super) struct ListArgs {
    /// Only the questions of this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
    #[command(flatten)]
    pub output: JsonArgs,
}

#[derive(Args)]
pub(super) struct StopArgs {
    /// Stop every background server of yours, in whichever folder
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub(super) struct LogArgs {
    /// The session's id
    #[arg(value_name = "SESSION")]
    pub session_id: SessionId,
    #[command(flatten)]
    pub output: JsonArgs,
}

#[derive(Args)]
pub(super) struct OpenArgs {
    /// Only print the one-time sign-in link
    #[arg(long, env = "ASK_USER_PRINT", value_parser = BoolishValueParser::new())]
    pub print: bool,
    /// Print the link as a QR code, to sign a phone in
    #[arg(long, env = "ASK_USER_QR", value_parser = BoolishValueParser::new())]
    pub qr: bool,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  ask-user serve --listen 8080
  ask-user serve --listen 8080 --public-url https://tools.example.com/ask \
  --store postgres://ask@db/ask")]
pub(super) struct ServeArgs {
    /// Set by a client that starts the server for itself
    #[arg(long, hide = true)]
    pub background: bool,
}

#[derive(Args)]
pub(super) struct JsonArgs {
    /// Print JSON
    #[arg(long, global = true, env = "ASK_USER_JSON", value_parser = BoolishValueParser::new())]
    pub json: bool,
}
