//! The commands and their options.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use url::Url;

use super::agents::AgentClient;
use crate::SessionId;
use crate::builder::DEFAULT_MAX_ASKS_PER_MINUTE;

const DEFAULT_IDLE_SECONDS: u32 = 1800;

const EXAMPLES: &str = "\
Examples:
  ask-user ask --confirm 'Deploy to production?' && ./deploy
  ask-user ask --text 'Which region?' --choice eu --choice us
  ask-user ask form.json
  ask-user review draft.md --save-as docs/plan.md
  ask-user setup claude-code --write

Exit status: 0 answered or accepted; 1 cancelled, rejected, or No to --confirm; 2 bad usage or input; 3 a conflict or \
any other failure.";

/// Lets an AI agent or a script stop and ask a person.
#[derive(Parser)]
#[command(name = "ask-user", version, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Ask a question, wait for the answer, and print it as JSON
    Ask(AskArgs),
    /// Call any tool, wait for its result, and print it as JSON
    Call(CallArgs),
    /// Record or list remarks about sessions, which no agent sees
    Feedback(FeedbackArgs),
    /// Print everything that happened in a session
    Log(LogArgs),
    /// Serve the tools to an agent over MCP, on standard input and output
    Mcp(McpArgs),
    /// Open the Questions pane, signed in
    Open(OpenArgs),
    /// Have a file reviewed, wait for the verdict, and print it as JSON
    Review(ReviewArgs),
    /// Run the server in the foreground
    Serve(ServeArgs),
    /// Print the configuration that connects an agent, or write it to the agent's file
    Setup(SetupArgs),
    /// Show whether the workspace's server runs, and what waits
    Status(JsonArgs),
    /// Stop the workspace's server; its questions are kept
    Stop,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Options for every command")]
pub(super) struct Options {
    /// The project's folder [default: the enclosing git root, else the current folder]
    #[arg(long, global = true, env = "ASK_USER_WORKSPACE", value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Where questions are kept [default: .boring/ask-user in the workspace]
    #[arg(long, global = true, env = "ASK_USER_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The address to serve on, such as 127.0.0.1:8080 [default: loopback, on a remembered free port]
    #[arg(long, global = true, env = "ASK_USER_LISTEN", value_name = "ADDR", value_parser = parse_address)]
    pub listen: Option<SocketAddr>,
    /// The address at which people reach the server, if not on loopback
    #[arg(long, global = true, env = "ASK_USER_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<String>,
    /// Use this server instead of finding or starting one
    #[arg(long, global = true, env = "ASK_USER_URL", value_parser = parse_server_url)]
    pub url: Option<Url>,
    /// The conversation that asks [default: a new one for each run]
    #[arg(long, global = true, env = "ASK_USER_SESSION", value_name = "ID")]
    pub session: Option<SessionId>,
    /// The asker's name in the pane [default: "Command line", or the MCP client's name]
    #[arg(long, global = true, env = "ASK_USER_AGENT", value_name = "NAME")]
    pub agent: Option<String>,
    /// Never launch a browser
    #[arg(long, global = true, env = "ASK_USER_NO_OPEN", value_parser = BoolishValueParser::new())]
    pub no_open: bool,
    /// The most new questions a session may ask in a minute; 0 for no limit
    #[arg(long, global = true, env = "ASK_USER_MAX_ASKS_PER_MINUTE", value_name = "N")]
    #[arg(default_value_t = DEFAULT_MAX_ASKS_PER_MINUTE)]
    pub max_asks_per_minute: u32,
    /// Share sessions with the OpenTelemetry collector that the OTEL_* variables name [default: not configured]
    #[arg(long, global = true, env = "ASK_USER_TELEMETRY", value_name = "MODE")]
    pub telemetry: Option<TelemetryMode>,
    /// Announce each new question at this address
    #[arg(long, global = true, env = "ASK_USER_WEBHOOK", value_name = "URL", hide_env_values = true)]
    pub webhook: Option<String>,
    /// What the webhook is sent as [default: ntfy or slack at their own hosts, else json]
    #[arg(long, global = true, env = "ASK_USER_WEBHOOK_FORMAT", value_name = "FORMAT")]
    pub webhook_format: Option<WebhookFormat>,
    /// How long a background server stays with no pending question, pane or agent
    #[arg(long, global = true, env = "ASK_USER_IDLE_SECONDS", value_name = "N", default_value_t = DEFAULT_IDLE_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub idle_seconds: u32,
}

impl Options {
    /// The options that set up a server, where they are not the usual ones, for passing on to another process.
    pub fn for_server(&self) -> Vec<(&'static str, String)> {
        let unusual = |value: u32, usual: u32| (value != usual).then(|| value.to_string());
        let options = [
            ("listen", self.listen.map(|address| address.to_string())),
            ("public-url", self.public_url.clone()),
            ("max-asks-per-minute", unusual(self.max_asks_per_minute, DEFAULT_MAX_ASKS_PER_MINUTE)),
            ("idle-seconds", unusual(self.idle_seconds, DEFAULT_IDLE_SECONDS)),
            ("telemetry", self.telemetry.as_ref().and_then(spelling)),
            ("webhook", self.webhook.clone()),
            ("webhook-format", self.webhook_format.as_ref().and_then(spelling)),
        ];
        options.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

fn spelling(value: &impl ValueEnum) -> Option<String> {
    Some(value.to_possible_value()?.get_name().into())
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum TelemetryMode {
    /// Every session, as it happens
    Full,
    /// A session up to its feedback, once that is given
    FeedbackOnly,
    /// Nothing
    Disabled,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum WebhookFormat {
    Json,
    Ntfy,
    Slack,
}

#[derive(Args)]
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
pub(super) struct LogArgs {
    /// The session's id
    #[arg(value_name = "SESSION")]
    pub session_id: SessionId,
    #[command(flatten)]
    pub output: JsonArgs,
}

#[derive(Args)]
#[command(group = ArgGroup::new("question").required(true), after_help = EXAMPLES)]
pub(super) struct AskArgs {
    /// A JSON file with {title, context?, schema}, or - for standard input
    #[arg(group = "question")]
    pub file: Option<PathBuf>,
    /// Ask for free text, or for one of the choices
    #[arg(long, group = "question", value_name = "QUESTION")]
    pub text: Option<String>,
    /// A possible answer to --text; give two or more
    #[arg(long, conflicts_with_all = ["file", "confirm"], value_name = "ANSWER")]
    pub choice: Vec<String>,
    /// Ask for Yes or No; No exits with status 1
    #[arg(long, group = "question", value_name = "QUESTION")]
    pub confirm: Option<String>,
    /// Cancel the question if nobody answers in this time (in a file: "timeoutMs")
    #[arg(long, conflicts_with = "file", value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
}

#[derive(Args)]
pub(super) struct CallArgs {
    /// A tool, such as ask_user, ask_questions or read_messages
    pub tool: String,
    /// A JSON file with the tool's input, or - for standard input
    pub file: PathBuf,
}

#[derive(Args)]
pub(super) struct ReviewArgs {
    /// The file to show, or - for standard input
    pub file: PathBuf,
    /// Where accepted content is written [default: the file itself]
    #[arg(long, value_name = "PATH", required_if_eq("file", "-"))]
    pub save_as: Option<PathBuf>,
    /// text/markdown, text/html or application/json opens on the rendered view
    #[arg(long, value_name = "TYPE")]
    pub content_type: Option<String>,
}

#[derive(Args)]
pub(super) struct McpArgs {
    /// How long one call waits before it returns "pending" [default: 45, or longer where the client bears it]
    #[arg(long, env = "ASK_USER_WAIT", value_name = "SECONDS", value_parser = parse_seconds)]
    pub wait: Option<Duration>,
}

#[derive(Args)]
pub(super) struct SetupArgs {
    /// The agent to connect
    #[arg(ignore_case = true)]
    pub client: AgentClient,
    /// Merge the configuration into the agent's file, keeping everything else in it
    #[arg(long, env = "ASK_USER_WRITE", value_parser = BoolishValueParser::new())]
    pub write: bool,
    #[command(flatten)]
    pub mcp: McpArgs,
}

#[derive(Args)]
pub(super) struct OpenArgs {
    /// Only print the one-time sign-in link
    #[arg(long, env = "ASK_USER_PRINT", value_parser = BoolishValueParser::new())]
    pub print: bool,
}

#[derive(Args)]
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

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("give a number of seconds, 0 or more")
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let loopback_port = text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>();
    (loopback_port.map(|port| (Ipv4Addr::LOCALHOST, port).into()))
        .or_else(|_| text.parse())
        .map_err(|_| "give a port, or an IP address and a port such as 127.0.0.1:8080")
}

fn parse_server_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("give the server's address, such as http://127.0.0.1:8080")
}
