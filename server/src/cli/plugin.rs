//! Sets the plugin up as the options say.

use url::Url;

use super::args::{Options, TelemetryMode, WebhookFormat};
use super::failure::{CliResult, Failure};
use super::place::Place;
use super::{discovery, tokens};
use crate::auth::Role;
use crate::store::OpenError;
use crate::telemetry::{OtlpTelemetry, Sharing};
use crate::{AskUser, Builder, FileAskUserStore, Webhook};

pub(super) fn configure(options: &Options, place: &Place) -> CliResult<Builder> {
    let store = FileAskUserStore::open(&place.data).map_err(|error| explain(error, place))?;
    let mut builder = AskUser::builder()
        .workspace_root(&place.workspace)
        .private_dir(&place.data)
        .store(store)
        .agent_token(tokens::find_or_create(Role::Agent, place)?)
        .person_token(tokens::find_or_create(Role::Person, place)?)
        .max_asks_per_minute(options.max_asks_per_minute);
    if let Some(url) = &options.public_url {
        builder = builder.public_url(url);
    }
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

fn explain(error: OpenError, place: &Place) -> Failure {
    match &error {
        OpenError::Io { source, .. } => place.unusable(source),
        OpenError::InUse { .. } => {
            let rival = discovery::running(&place.data).ok().flatten();
            let at = rival
                .map(|rival| format!(" (process {}, at {})", rival.pid, rival.url()))
                .unwrap_or_default();
            Failure::new(format!(
                "{error}{at}. Use that one, end it with `ask-user stop`, or choose another --data"
            ))
        }
        _ => Failure::new(error),
    }
}
