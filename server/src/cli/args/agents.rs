//! The arguments of the commands that connect an agent, or that an agent runs.

use std::time::Duration;

use clap::builder::{BoolishValueParser, PossibleValue};
use clap::{Args, ValueEnum};

use crate::clients::{PRODUCTS, Product};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ask-user init
  ask-user init claude-code codex --dry-run
  ask-user init --no-permissions
  ask-user init --remove")]
pub(in crate::cli) struct InitArgs {
    /// The agents to connect [default: those that are installed]
    #[arg(ignore_case = true, value_name = "CLIENT")]
    pub clients: Vec<&'static Product>,
    /// Only show what would change
    #[arg(long)]
    pub dry_run: bool,
    /// Undo it and keep the data; with CLIENT, only disconnect those agents
    #[arg(long)]
    pub remove: bool,
    /// Connect only the tools, and leave the agents' own prompts and turn ends out
    #[arg(long, conflicts_with = "remove")]
    pub no_hooks: bool,
    /// Leave requests for permission in the terminal, and add no rule to Claude Code's permissions
    #[arg(long, conflicts_with = "remove")]
    pub no_permissions: bool,
}

#[derive(Args)]
pub(in crate::cli) struct HookArgs {
    /// The agent whose payload is on standard input
    #[arg(ignore_case = true)]
    pub client: &'static Product,
    /// After a turn's end, wait until there is something to read and then exit with status 2
    #[arg(long)]
    pub doorbell: bool,
    /// How long to wait for the server while that holds the agent up [default: 0.7]
    #[arg(long, env = "ASK_USER_HOOK_TIMEOUT", value_name = "SECONDS", value_parser = parse_seconds)]
    pub hook_timeout: Option<Duration>,
    #[command(flatten)]
    pub relay: RelayArgs,
}

#[derive(Args)]
pub(in crate::cli) struct RelayArgs {
    /// Leave requests for permission in the terminal
    #[arg(long)]
    pub no_permissions: bool,
}

#[derive(Args)]
pub(in crate::cli) struct ServeMcpArgs {
    #[command(flatten)]
    pub mcp: McpArgs,
    /// Also do the work of `ask-user hook CLIENT`; only codex needs this
    #[arg(long, value_name = "CLIENT", value_parser = parse_relayed_product)]
    pub hook: Option<&'static Product>,
    #[command(flatten)]
    pub relay: RelayArgs,
}

#[derive(Args)]
pub(in crate::cli) struct McpArgs {
    /// How long one call waits before it returns "pending" [default: 45, or longer for an agent
    /// that allows it]
    #[arg(long, env = "ASK_USER_WAIT", value_name = "SECONDS", value_parser = parse_seconds)]
    pub wait: Option<Duration>,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  ask-user setup claude-code --write
  ask-user setup codex --url https://tools.example.com/ask")]
pub(in crate::cli) struct SetupArgs {
    /// The agent to connect
    #[arg(ignore_case = true)]
    pub client: &'static Product,
    /// Merge the configuration into the agent's file, keeping everything else in it
    #[arg(long, env = "ASK_USER_WRITE", value_parser = BoolishValueParser::new())]
    pub write: bool,
    #[command(flatten)]
    pub mcp: McpArgs,
}

impl ValueEnum for &'static Product {
    fn value_variants<'a>() -> &'a [Self] {
        PRODUCTS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.id).aliases(self.aliases))
    }
}

fn parse_relayed_product(id: &str) -> Result<&'static Product, &'static str> {
    let mut products = PRODUCTS.iter().copied();
    let product = products.find(|product| product.id == id && product.hooks.runs_in_mcp);
    product.ok_or("give codex. Every other agent runs `ask-user hook` itself")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("give a number of seconds, 0 or more")
}
