//! The webhook channel: announces each new question, for when nobody is looking at the pane, and
//! tells a program when one ends.

mod channel;
mod format;
mod notices;
mod settlements;

use std::fmt;

pub(crate) use self::channel::WebhookChannel;

/// Where to announce questions. Give it to [`Builder::webhook`](crate::Builder::webhook).
#[derive(Clone)]
pub struct Webhook {
    url: String,
    format: Format,
}

#[derive(Clone)]
enum Format {
    Signed { secret: String },
    Ntfy,
    Slack,
}

impl Webhook {
    /// JSON that is signed as Standard Webhooks describes. `secret` is `whsec_` and then base64.
    pub fn signed(url: impl Into<String>, secret: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            format: Format::Signed {
                secret: secret.into(),
            },
        }
    }

    /// A message to an ntfy topic.
    pub fn ntfy(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            format: Format::Ntfy,
        }
    }

    /// A message to a Slack incoming webhook.
    pub fn slack(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            format: Format::Slack,
        }
    }
}

/// The address is often a secret too.
impl fmt::Debug for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Webhook").finish_non_exhaustive()
    }
}
