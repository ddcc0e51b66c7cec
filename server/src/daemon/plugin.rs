//! Sets the plugin up as the options say.

use url::Url;

use super::config::{ServerConfig, TelemetryMode, WebhookFormat};
use super::failure::Failure;
use super::folders::Folders;
use super::{store, tokens};
use crate::auth::Role;
use crate::telemetry::{OtlpTelemetry, Sharing};
use crate::{Builder, Webhook};

pub(crate) async fn configure(
    config: &ServerConfig,
    folders: &Folders,
) -> Result<Builder, Failure> {
    let mut builder = store::open(config, folders)
        .await?
        .workspace_root(&folders.workspace)
        .private_dir(&folders.data)
        .agent_token(tokens::find_or_create(Role::Agent, folders)?)
        .person_token(tokens::find_or_create(Role::Person, folders)?)
        .max_asks_per_minute(config.max_asks_per_minute)
        .max_streams(config.max_streams)
        .max_waiters(config.max_waiters);
    if let Some(url) = &config.public_url {
        builder = builder.public_url(url);
    }
    builder = config
        .frame_origin
        .iter()
        .fold(builder, Builder::frame_origin);
    if let Some(mode) = config.telemetry {
        builder = builder.telemetry(telemetry(mode)?);
    }
    if let Some(url) = &config.webhook {
        builder = builder.webhook(webhook(url, config.webhook_format, folders)?);
    }
    Ok(builder)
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

fn webhook(
    url: &str,
    format: Option<WebhookFormat>,
    folders: &Folders,
) -> Result<Webhook, Failure> {
    let by_host = || match Url::parse(url).ok().as_ref().and_then(Url::host_str) {
        Some("ntfy.sh") => WebhookFormat::Ntfy,
        Some("hooks.slack.com") => WebhookFormat::Slack,
        _ => WebhookFormat::Json,
    };
    Ok(match format.unwrap_or_else(by_host) {
        WebhookFormat::Json => Webhook::signed(url, tokens::webhook_secret(folders)?),
        WebhookFormat::Ntfy => Webhook::ntfy(url),
        WebhookFormat::Slack => Webhook::slack(url),
    })
}
