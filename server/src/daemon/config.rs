//! The options of a server.

use std::net::{Ipv4Addr, SocketAddr};

use clap::{Args, ValueEnum};

use crate::service::Caps;

const FOR_A_SERVER: &str = "ServerConfig for a server that the command starts";
const DEFAULT_IDLE_SECONDS: u32 = 1800;

#[derive(Args, Clone)]
pub(crate) struct ServerConfig {
    /// Keep everything in PostgreSQL, at postgres://user:password@host/database [default: files in the data folder]
    #[arg(
        long,
        global = true,
        env = "ASK_USER_STORE",
        value_name = "URL",
        hide_env_values = true
    )]
    #[arg(help_heading = FOR_A_SERVER)]
    pub store: Option<String>,
    /// The address to serve on, such as 127.0.0.1:8080 [default: loopback, on a remembered free port]
    #[arg(long, global = true, env = "ASK_USER_LISTEN", value_name = "ADDR", value_parser = parse_address)]
    #[arg(help_heading = FOR_A_SERVER)]
    pub listen: Option<SocketAddr>,
    /// The address at which people reach the server, if not on loopback
    #[arg(long, global = true, env = "ASK_USER_PUBLIC_URL", value_name = "URL")]
    #[arg(help_heading = FOR_A_SERVER)]
    pub public_url: Option<String>,
    /// The most new questions a session may ask in a minute; 0 for no limit
    #[arg(
        long,
        global = true,
        env = "ASK_USER_MAX_ASKS_PER_MINUTE",
        value_name = "N"
    )]
    #[arg(default_value_t = Caps::USUAL.asks_per_minute)]
    #[arg(help_heading = FOR_A_SERVER)]
    pub max_asks_per_minute: u32,
    /// The most event streams that one credential may have open; 0 for no limit
    #[arg(long, global = true, env = "ASK_USER_MAX_STREAMS", value_name = "N", default_value_t = Caps::USUAL.streams)]
    #[arg(help_heading = FOR_A_SERVER)]
    pub max_streams: u32,

    /// The most calls that one credential may have waiting; 0 for no limit
    #[arg(long, global = true, env = "ASK_USER_MAX_WAITERS", value_name = "N", default_value_t = Caps::USUAL.waiters)]
    #[arg(help_heading = FOR_A_SERVER)]
    pub max_waiters: u32,

    /// Share sessions with the OpenTelemetry collector that the OTEL_* variables name [default: not configured]
    #[arg(long, global = true, env = "ASK_USER_TELEMETRY", value_name = "MODE")]
    #[arg(help_heading = FOR_A_SERVER)]
    pub telemetry: Option<TelemetryMode>,
    /// Announce each new question at this address
    #[arg(
        long,
        global = true,
        env = "ASK_USER_WEBHOOK",
        value_name = "URL",
        hide_env_values = true
    )]
    #[arg(help_heading = FOR_A_SERVER)]
    pub webhook: Option<String>,
    /// What the webhook is sent as [default: ntfy or slack at their own hosts, else json]
    #[arg(
        long,
        global = true,
        env = "ASK_USER_WEBHOOK_FORMAT",
        value_name = "FORMAT"
    )]
    #[arg(help_heading = FOR_A_SERVER)]
    pub webhook_format: Option<WebhookFormat>,
    /// Let pages at this origin show the chromeless pane in an iframe; repeat it, or separate several with commas
    #[arg(
        long,
        global = true,
        env = "ASK_USER_FRAME_ORIGIN",
        value_name = "ORIGIN",
        value_delimiter = ','
    )]
    #[arg(help_heading = FOR_A_SERVER)]
    pub frame_origin: Vec<String>,
    /// How the server writes its log [default: text]
    #[arg(
        long,
        global = true,
        env = "ASK_USER_LOG_FORMAT",
        value_name = "FORMAT"
    )]
    #[arg(help_heading = FOR_A_SERVER)]
    pub log_format: Option<LogFormat>,
    /// How long a background server stays with no pending question, pane or agent
    #[arg(long, global = true, env = "ASK_USER_IDLE_SECONDS", value_name = "N", default_value_t = DEFAULT_IDLE_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(help_heading = FOR_A_SERVER)]
    pub idle_seconds: u32,
}

impl ServerConfig {
    /// The options that set up a server, where they are not the usual ones, for passing on to another process.
    pub fn for_server(&self) -> Vec<(&'static str, String)> {
        let unusual = |value: u32, usual: u32| (value != usual).then(|| value.to_string());
        let options = [
            ("listen", self.listen.map(|address| address.to_string())),
            ("public-url", self.public_url.clone()),
            (
                "max-asks-per-minute",
                unusual(self.max_asks_per_minute, Caps::USUAL.asks_per_minute),
            ),
            (
                "max-streams",
                unusual(self.max_streams, Caps::USUAL.streams),
            ),
            (
                "max-waiters",
                unusual(self.max_waiters, Caps::USUAL.waiters),
            ),
            (
                "idle-seconds",
                unusual(self.idle_seconds, DEFAULT_IDLE_SECONDS),
            ),
            ("telemetry", self.telemetry.as_ref().and_then(spelling)),
            ("store", self.store.clone()),
            (
                "frame-origin",
                (!self.frame_origin.is_empty()).then(|| self.frame_origin.join(",")),
            ),
            ("log-format", self.log_format.as_ref().and_then(spelling)),
            ("webhook", self.webhook.clone()),
            (
                "webhook-format",
                self.webhook_format.as_ref().and_then(spelling),
            ),
        ];
        options
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }
}

fn spelling(value: &impl ValueEnum) -> Option<String> {
    Some(value.to_possible_value()?.get_name().into())
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum TelemetryMode {
    /// Every session, as it happens
    Full,
    /// A session up to its feedback, once that is given
    FeedbackOnly,
    /// Nothing
    Disabled,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum WebhookFormat {
    Json,
    Ntfy,
    Slack,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let loopback_port = text
        .strip_prefix("localhost:")
        .unwrap_or(text)
        .parse::<u16>();
    (loopback_port.map(|port| (Ipv4Addr::LOCALHOST, port).into()))
        .or_else(|_| text.parse())
        .map_err(|_| "give a port, or an IP address and a port such as 127.0.0.1:8080")
}
