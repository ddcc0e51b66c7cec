//! The options of a standalone server, and how they configure the plugin.
//!
//! To add an option, add a field to [`ServerConfig`] and use it. Its flag, its variable, its key
//! in the configuration file, and the way it reaches a background server or an agent's
//! configuration all follow from the field.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};

use clap::{Arg, Args, ValueEnum};
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::failure::Failure;
use super::folders::Folders;
use super::tokens::Secrets;
use super::{retention, store};
use crate::auth::Role;
use crate::channels::{Ntfy, Telegram};
use crate::core::quotas::Limits;
use crate::outbox::webhook::{Webhook, WebhookEvent};
use crate::plugin::builder::{Builder, SettingNames};
use crate::telemetry::{OtlpTelemetry, Sharing};

/// The flag or variable to name when the builder refuses one of its settings.
const SETTING_NAMES: SettingNames = &[
    ("public_url", "--public-url"),
    ("frame_origins", "--frame-origin"),
    ("webhook", "--webhook"),
    ("webhook_events", "--webhook-events"),
    ("webhook_secret", "ASK_USER_WEBHOOK_SECRET"),
    ("agent_token", "ASK_USER_AGENT_TOKEN"),
    ("person_token", "ASK_USER_PERSON_TOKEN"),
];

// The doc comments are the help text. `setup` writes the options in the order of the fields, and
// the help lists them by `display_order`.
#[derive(Args, Clone, Serialize)]
#[command(next_help_heading = "Options for a server that the command starts")]
pub(crate) struct ServerConfig {
    /// The address to serve on, such as 127.0.0.1:8080 [default: loopback, on a remembered free
    /// port]
    #[arg(long, global = true, env = "ASK_USER_LISTEN")]
    #[arg(value_name = "ADDR", display_order = 2, value_parser = parse_address)]
    pub listen: Option<SocketAddr>,

    /// The address at which people reach the server, if not on loopback
    #[arg(long, global = true, env = "ASK_USER_PUBLIC_URL")]
    #[arg(value_name = "URL", display_order = 3)]
    pub public_url: Option<String>,

    /// The most new questions a session may ask in a minute; 0 for no limit
    #[arg(long, global = true, env = "ASK_USER_MAX_ASKS_PER_MINUTE")]
    #[arg(value_name = "N", display_order = 4, default_value_t = Limits::DEFAULT.asks_per_minute)]
    pub max_asks_per_minute: u32,

    /// The most event streams that one token may have open; 0 for no limit
    #[arg(long, global = true, env = "ASK_USER_MAX_STREAMS")]
    #[arg(value_name = "N", display_order = 5, default_value_t = Limits::DEFAULT.streams)]
    pub max_streams: u32,

    /// The most calls that one token may have waiting; 0 for no limit
    #[arg(long, global = true, env = "ASK_USER_MAX_WAITERS")]
    #[arg(value_name = "N", display_order = 6, default_value_t = Limits::DEFAULT.waiters)]
    pub max_waiters: u32,

    /// How long a background server stays with no pending question, pane or agent
    #[arg(long, global = true, env = "ASK_USER_IDLE_SECONDS")]
    #[arg(value_name = "N", display_order = 12, default_value_t = 1800)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub idle_seconds: u32,

    /// Share sessions with the OpenTelemetry collector that the OTEL_* variables name [default:
    /// not configured]
    #[arg(long, global = true, env = "ASK_USER_TELEMETRY")]
    #[arg(value_name = "MODE", display_order = 7)]
    pub telemetry: Option<TelemetryMode>,

    /// Keep everything in PostgreSQL, at postgres://user:password@host/database [default: files in
    /// the data folder]
    #[arg(long, global = true, env = "ASK_USER_STORE")]
    #[arg(value_name = "URL", display_order = 1, hide_env_values = true)]
    pub store: Option<String>,

    /// Let pages at this origin show a question in an iframe; repeat it, or separate
    /// several with commas
    #[arg(long, global = true, env = "ASK_USER_FRAME_ORIGIN")]
    #[arg(value_name = "ORIGIN", display_order = 10, value_delimiter = ',')]
    pub frame_origin: Vec<String>,

    /// How the server writes its log [default: text]
    #[arg(long, global = true, env = "ASK_USER_LOG_FORMAT")]
    #[arg(value_name = "FORMAT", display_order = 11)]
    pub log_format: Option<LogFormat>,

    /// Announce each new question at this address
    #[arg(long, global = true, env = "ASK_USER_WEBHOOK")]
    #[arg(value_name = "URL", display_order = 8, hide_env_values = true)]
    pub webhook: Option<String>,

    /// What the webhook is sent as [default: ntfy or slack at their own hosts, else json]
    #[arg(long, global = true, env = "ASK_USER_WEBHOOK_FORMAT")]
    #[arg(value_name = "FORMAT", display_order = 9)]
    pub webhook_format: Option<WebhookFormat>,

    /// What the webhook reports, separated by commas; only json can report settled [default: asked]
    #[arg(long, global = true, env = "ASK_USER_WEBHOOK_EVENTS")]
    #[arg(value_name = "EVENTS", display_order = 9, value_delimiter = ',')]
    pub webhook_events: Vec<WebhookEventName>,

    /// Delete sessions in which nothing has happened for this long, such as 90d [default: keep
    /// everything]
    #[arg(long, global = true, env = "ASK_USER_RETENTION")]
    #[arg(value_name = "AGE", display_order = 13, value_parser = retention::check)]
    pub retention: Option<String>,

    /// The ids of the command's options that a flag or a variable has set. The others have their
    /// default, or come from the configuration file.
    #[arg(skip)]
    #[serde(skip)]
    pub given: Vec<String>,

    #[arg(skip)]
    #[serde(skip)]
    pub secrets: Secrets,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TelemetryMode {
    /// Every session, as it happens
    Full,
    /// A session up to its feedback, once that is given
    FeedbackOnly,
    /// Nothing
    Disabled,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WebhookFormat {
    Json,
    Ntfy,
    Slack,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WebhookEventName {
    Asked,
    Settled,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum LogFormat {
    Text,
    Json,
}

impl ServerConfig {
    /// Opens the store, and returns a builder with these options applied.
    pub async fn plugin_builder(&self, folders: &Folders) -> Result<Builder, Failure> {
        let mut builder = store::open(self, folders)
            .await?
            .setting_names(SETTING_NAMES)
            .agent_token(self.secrets.find_or_create(Role::Agent, folders)?)
            .person_token(self.secrets.find_or_create(Role::Person, folders)?)
            .max_asks_per_minute(self.max_asks_per_minute)
            .max_streams(self.max_streams)
            .max_waiters(self.max_waiters)
            .channel(Ntfy::new())
            .channel(Telegram::new());
        if !folders.is_user_inbox() {
            builder = builder
                .workspace_root(&folders.workspace)
                .private_dir(&folders.data);
        }
        if let Some(url) = &self.public_url {
            builder = builder.public_url(url);
        }
        for origin in &self.frame_origin {
            builder = builder.frame_origin(origin);
        }
        if let Some(mode) = self.telemetry {
            builder = builder.telemetry(telemetry(mode)?);
        }
        if let Some(url) = &self.webhook {
            builder = builder.webhook(self.webhook_to(url, folders)?);
        }
        Ok(builder)
    }

    fn webhook_to(&self, url: &str, folders: &Folders) -> Result<Webhook, Failure> {
        let format = self.webhook_format.unwrap_or_else(|| format_for_host(url));
        let webhook = match format {
            WebhookFormat::Json => Webhook::signed(url, self.secrets.webhook_key(folders)?),
            WebhookFormat::Ntfy => Webhook::ntfy(url),
            WebhookFormat::Slack => Webhook::slack(url),
        };
        if self.webhook_events.is_empty() {
            return Ok(webhook);
        }
        Ok(
            webhook.events(self.webhook_events.iter().map(|name| match name {
                WebhookEventName::Asked => WebhookEvent::Asked,
                WebhookEventName::Settled => WebhookEvent::Settled,
            })),
        )
    }

    /// Whether a flag or a variable has set the option with this id.
    pub fn is_given(&self, id: &str) -> bool {
        self.given.iter().any(|given| given == id)
    }

    /// The given options that differ from their defaults, each as `--name=value`.
    pub fn to_arguments(&self) -> Vec<String> {
        let mut arguments = Vec::new();
        for (option, value) in self.options() {
            if let Some(name) = option.get_long()
                && let Some(value) = value
                && option.get_default_values() != [value.as_str()]
            {
                arguments.push(format!("--{name}={value}"));
            }
        }
        arguments
    }

    /// Each option's environment variable, with its value if it was given. A server reads the
    /// configuration file itself, and so gets the values that it has by then.
    pub fn to_variables(&self) -> Vec<(OsString, Option<String>)> {
        self.options()
            .into_iter()
            .filter_map(|(option, value)| Some((option.get_env()?.into(), value)))
            .collect()
    }

    /// Each option's definition, with its value if it was given.
    fn options(&self) -> Vec<(Arg, Option<String>)> {
        let fields = json!(self);
        let mut options = Vec::new();
        for option in Self::augment_args(clap::Command::default()).get_arguments() {
            let id = option.get_id().as_str();
            let value = option_text(&fields[id]).filter(|_| self.is_given(id));
            options.push((option.clone(), value));
        }
        options
    }
}

/// A field's value as it is written on a command line. `None` if it has no value.
fn option_text(field: &Value) -> Option<String> {
    match field {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        Value::Array(items) if items.is_empty() => None,
        Value::Array(items) => {
            let items: Vec<String> = items.iter().filter_map(option_text).collect();
            Some(items.join(","))
        }
        other => Some(other.to_string()),
    }
}

fn telemetry(mode: TelemetryMode) -> Result<OtlpTelemetry, Failure> {
    let sharing = match mode {
        TelemetryMode::Full => Sharing::Full,
        TelemetryMode::FeedbackOnly => Sharing::FeedbackOnly,
        TelemetryMode::Disabled => Sharing::Disabled,
    };
    OtlpTelemetry::new(sharing)
        .map_err(|cause| Failure::bad_input(format!("check the OTEL_* variables: {cause}")))
}

fn format_for_host(url: &str) -> WebhookFormat {
    match Url::parse(url).ok().as_ref().and_then(Url::host_str) {
        Some("ntfy.sh") => WebhookFormat::Ntfy,
        Some("hooks.slack.com") => WebhookFormat::Slack,
        _ => WebhookFormat::Json,
    }
}

/// Accepts `8080`, `localhost:8080` or an IP address with a port.
fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").unwrap_or(text);
    if let Ok(port) = port.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    text.parse()
        .map_err(|_| "give a port, or an IP address and a port such as 127.0.0.1:8080")
}

#[cfg(test)]
mod tests {
    use clap::parser::ValueSource;
    use clap::{FromArgMatches, Id};

    use super::*;

    fn parse(arguments: &[&str]) -> ServerConfig {
        let matches = ServerConfig::augment_args(clap::Command::default())
            .mut_args(|option| option.env(None))
            .no_binary_name(true)
            .get_matches_from(arguments);
        let mut config = ServerConfig::from_arg_matches(&matches).unwrap();
        let is_given = |id: &String| matches.value_source(id) == Some(ValueSource::CommandLine);
        config.given = matches.ids().map(Id::to_string).filter(is_given).collect();
        config
    }

    #[test]
    fn every_option_is_passed_on_as_it_was_given() {
        let arguments = [
            "--listen=127.0.0.1:8080",
            "--public-url=https://ask.example.com",
            "--max-asks-per-minute=1",
            "--max-streams=2",
            "--max-waiters=3",
            "--idle-seconds=4",
            "--telemetry=feedback-only",
            "--store=postgres://db.example.com/ask",
            "--frame-origin=https://a.example.com,https://b.example.com",
            "--log-format=json",
            "--webhook=https://hooks.example.com",
            "--webhook-format=ntfy",
            "--webhook-events=asked,settled",
            "--retention=90d",
        ];
        assert_eq!(parse(&arguments).to_arguments(), arguments);
    }

    #[test]
    fn defaults_are_not_passed_on() {
        assert!(parse(&["--idle-seconds=1800"]).to_arguments().is_empty());
    }

    #[test]
    fn every_option_has_a_variable() {
        let config = parse(&[]);
        assert_eq!(config.to_variables().len(), config.options().len());
    }
}
