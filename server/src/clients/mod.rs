//! What is known about each agent product: how to connect it, how it behaves as an MCP client, and
//! how its own prompts are relayed.
//!
//! To add a product, copy the folder of a similar one and list it in [`PRODUCTS`].

// Only the binary's `setup` and `init` commands read the set-up half.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

#[cfg(feature = "cli")]
pub(crate) mod additions;
#[cfg(feature = "cli")]
pub(crate) mod config_file;
#[cfg(feature = "cli")]
pub(crate) mod hooks;
pub(crate) mod mcp;
#[cfg(feature = "cli")]
pub(crate) mod relay;
#[cfg(feature = "cli")]
mod removal;
pub(crate) mod setup;
pub(crate) mod variables;

mod claude_code;
mod codex;
mod cursor;
mod gemini;
mod opencode;
mod pi;
mod vscode;

use self::mcp::McpHabits;
use self::setup::Setup;

/// Every known product, in the order that `ask-user setup --help` lists them.
pub(crate) const PRODUCTS: &[&Product] = &[
    &claude_code::PRODUCT,
    &codex::PRODUCT,
    &gemini::PRODUCT,
    &opencode::PRODUCT,
    &pi::PRODUCT,
    &cursor::PRODUCT,
    &vscode::PRODUCT,
];

/// A program that runs an agent, such as Claude Code.
pub(crate) struct Product {
    /// The name that people see.
    pub name: &'static str,
    /// The argument of `ask-user setup` that selects it.
    pub id: &'static str,
    /// Other spellings of that argument.
    pub aliases: &'static [&'static str],
    pub mcp: McpHabits,
    pub setup: Setup,
    #[cfg(feature = "cli")]
    pub hooks: hooks::Hooks,
}
