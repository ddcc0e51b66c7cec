//! Sets the plugin up as the options say.

use url::Url;

use super::config::{Options, TelemetryMode, WebhookFormat};
use super::failure::{CliResult, Failure};
use super::folders::Place;
use super::{store, tokens};
use crate::auth::Role;
use crate::telemetry::{OtlpTelemetry, Sharing};
use crate::{Builder, Webhook};

pub(crate) async fn configure(options: &Options, place: &Place) -> CliResult<Builder> {
    let mut builder = store::open(options, place)
        .await?
        .workspace_root(&place.workspace)
        .private_dir(&place.data)
        .agent_token(tokens::find_or_create(Role::Agent, place)?)
        .person_token(tokens::find_or_create(Role::Person, place)?)
        .max_asks_per_minute(options.max_asks_per_minute)
        .max_streams(options.max_streams)
        .max_waiters(options.max_waiters);
    if let Some(url) = &options.public_url {
        builder = builder.public_url(url);
    }
    builder = options
        .frame_origin
        .iter()
        .fold(builder, Builder::frame_origin);
    if let Some(mode) = options.telemetry {
        builder = builder.telemetry(telemetry(mode)?);
    }
    if let Some(url) = &options.webhook {
        builder = builder.webhook(webhook(url, options.webhook_format, place)?);
    }
    Ok(builder)
}

fn telemetry(mode: TelemetryMode) -> CliResult<OtlpTelemetry> {
    let sharing = match mode {
        TelemetryMode::Full => Sharing::Full,
        TelemetryMode::FeedbackOnly => Sharing::FeedbackOnly,
        TelemetryMode::Disabled => Sharing::Disabled,
    };
    OtlpTelemetry::new(sharing)
        .map_err(|cause| Failure::bad_input(format!("check the OTEL_* variables: {cause}")))
}

fn webhook(url: &str, format: Option<WebhookFormat>, place: &Place) -> CliResult<Webhook> {
    let by_host = || match Url::parse(url).ok().as_ref().and_then(Url::host_str) {
        Some("ntfy.sh") => WebhookFormat::Ntfy,
        Some("hooks.slack.com") => WebhookFormat::Slack,
        _ => WebhookFormat::Json,
    };
    Ok(match format.unwrap_or_else(by_host) {
        WebhookFormat::Json => Webhook::signed(url, tokens::webhook_secret(place)?),
        WebhookFormat::Ntfy => Webhook::ntfy(url),
        WebhookFormat::Slack => Webhook::slack(url),
    })
}
