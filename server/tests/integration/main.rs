//! The server's integration tests, in one binary because linking is slow.
#![cfg(test)]

#[cfg(all(unix, feature = "cli"))]
mod agent_files;
mod approvals;
mod asking;
#[cfg(all(unix, feature = "cli"))]
mod audit;
mod authority;
#[cfg(all(unix, feature = "cli"))]
mod change_rounds;
#[cfg(all(unix, feature = "cli"))]
mod changes;
mod channels;
#[cfg(all(unix, feature = "cli"))]
mod cli_asking;
#[cfg(all(unix, feature = "cli"))]
mod cli_background;
#[cfg(all(unix, feature = "cli"))]
mod cli_browser;
#[cfg(all(unix, feature = "cli"))]
mod cli_checkouts;
#[cfg(all(unix, feature = "cli"))]
mod cli_config;
#[cfg(all(unix, feature = "cli"))]
mod cli_connect;
#[cfg(all(unix, feature = "cli"))]
mod cli_delivery;
#[cfg(all(unix, feature = "cli"))]
mod cli_gates;
#[cfg(all(unix, feature = "cli"))]
mod cli_inbox;
#[cfg(all(unix, feature = "cli"))]
mod cli_inbox_history;
#[cfg(all(unix, feature = "cli"))]
mod cli_init;
#[cfg(all(unix, feature = "cli"))]
mod cli_init_hooks;
#[cfg(all(unix, feature = "cli"))]
mod cli_list;
#[cfg(all(unix, feature = "cli"))]
mod cli_mcp;
#[cfg(all(unix, feature = "cli"))]
mod cli_mcp_framing;
#[cfg(all(unix, feature = "cli"))]
mod cli_qr;
mod cli_reviews;
#[cfg(all(unix, feature = "cli"))]
mod cli_serving;
#[cfg(all(unix, feature = "cli"))]
mod cli_setup;
#[cfg(all(unix, feature = "cli"))]
mod cli_sharing;
#[cfg(all(unix, feature = "cli"))]
mod cli_teams;
#[cfg(all(unix, feature = "cli"))]
mod cli_terminal;
#[cfg(all(unix, feature = "cli"))]
mod cli_trouble;
mod commands;
#[cfg(all(unix, feature = "cli"))]
mod compatibility;
mod composer;
mod conversation;
mod delivery;
mod draft_limits;
mod embedding;
mod file_store;
mod files;
mod guards;
mod hard_input;
#[cfg(all(unix, feature = "cli"))]
mod hooks_claude_code;
#[cfg(all(unix, feature = "cli"))]
mod hooks_codex;
#[cfg(all(unix, feature = "cli"))]
mod hooks_failures;
#[cfg(all(unix, feature = "cli"))]
mod hooks_notices;
#[cfg(all(unix, feature = "cli"))]
mod hooks_opencode;
#[cfg(all(unix, feature = "cli"))]
mod hooks_waking;
mod json_schema;
#[cfg(all(unix, feature = "cli"))]
mod kills;
#[cfg(all(unix, feature = "cli"))]
mod lapses;
mod layers;
mod listing;
#[cfg(all(unix, feature = "cli"))]
mod long_history;
mod loose_input;
#[cfg(all(unix, feature = "cli"))]
mod manual;
mod mcp_http;
#[cfg(all(unix, feature = "cli"))]
mod newer_server;
#[cfg(all(unix, feature = "cli"))]
mod nodes;
#[cfg(all(unix, feature = "cli"))]
mod otlp;
#[cfg(all(unix, feature = "cli"))]
mod outbox;
#[cfg(all(target_os = "linux", feature = "cli"))]
mod overload;
#[cfg(all(unix, feature = "cli"))]
mod phone;
mod plugin;
#[cfg(all(unix, feature = "cli"))]
mod postgres;
#[cfg(all(unix, feature = "cli"))]
mod postgres_batches;
#[cfg(all(unix, feature = "cli"))]
mod postgres_failover;
#[cfg(all(unix, feature = "cli"))]
mod postgres_pooler;
#[cfg(all(unix, feature = "cli"))]
mod postgres_settings;
#[cfg(all(unix, feature = "cli"))]
mod postgres_tls;
mod presence;
mod prompts;
#[cfg(all(unix, feature = "cli"))]
mod prune;
mod records;
mod results;
#[cfg(all(unix, feature = "cli"))]
mod review_comments;
#[cfg(unix)]
mod review_writes;
#[cfg(unix)]
mod reviews;
#[cfg(all(unix, feature = "cli"))]
mod route_access;
mod store_conformance;
mod store_defects;
mod store_failures;
mod support;
#[cfg(all(unix, feature = "cli"))]
mod team;
mod teams;
#[cfg(all(unix, feature = "cli"))]
mod transfer;
#[cfg(feature = "webhook")]
mod webhook;
