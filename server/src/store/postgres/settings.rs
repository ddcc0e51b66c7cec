//! Decides what becomes of each connection parameter, from the URL or from a `PG*` variable.
//!
//! sqlx skips what it does not know, even `channel_binding=require` or a misspelt `PGSSLMODE`. So a
//! parameter is accepted only if [`PARAMETERS`] lists it.

use std::collections::HashMap;
use std::env;

use self::Support::{Applied, Limited, NoEffect, PassedOn};
use super::ConnectError;
use super::store_url::StoreUrl;

enum Support {
    /// Our own code reads it, with [`Settings::get`].
    Applied,
    /// sqlx reads it as libpq does, from its variable too.
    PassedOn,
    /// Accepted, since the connection is as safe without it.
    NoEffect,
    /// Only the listed values are true of our connections. Any other is refused, with the reason.
    Limited(&'static [&'static str], &'static str),
}

const NO_CHANNEL_BINDING: &str = "ask-user cannot do channel binding. Remove it, and use \
    sslmode=verify-full to be sure of the server";
const NO_AUTH_CHOICE: &str = "ask-user cannot limit how the server asks for the password. Remove \
    it, and use sslmode=verify-full to be sure of the server";
const NO_GSSAPI: &str =
    "ask-user cannot encrypt with GSSAPI. Remove it, and use sslmode=verify-full";
const NO_REVOCATION: &str = "ask-user cannot check a certificate revocation list. Remove it";
const NO_VERSION_CHOICE: &str =
    "ask-user always offers TLS 1.2 and 1.3. Remove it, and set the version on the server";
const NO_CERTIFICATE_MODE: &str =
    "ask-user sends a client certificate whenever sslcert is set and the server asks. Remove it";
const ALWAYS_SNI: &str = "ask-user always sends the host's name when it starts TLS. Remove it";
const NO_PEER_CHECK: &str = "ask-user cannot check which user runs the server. Remove it";
const NO_SERVICE_FILE: &str =
    "ask-user does not read service files. Remove it, and put the service's settings in the URL";
const NO_PASSFILE: &str =
    "ask-user takes the password file's path only from the variable PGPASSFILE. Use that";
const MUST_WRITE: &str =
    "ask-user needs a server that it can write to. Remove it, or use read-write";

/// Each parameter's name, the variable that stands in for it, and what becomes of it.
const PARAMETERS: &[(&str, Option<&str>, Support)] = &[
    ("host", Some("PGHOST"), Applied),
    ("hostaddr", Some("PGHOSTADDR"), Applied),
    ("port", Some("PGPORT"), Applied),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT"), Applied),
    ("fallback_application_name", None, Applied),
    ("sslmode", Some("PGSSLMODE"), Applied),
    ("requiressl", Some("PGREQUIRESSL"), Applied),
    ("sslrootcert", Some("PGSSLROOTCERT"), Applied),
    ("user", None, PassedOn),
    ("password", None, PassedOn),
    ("dbname", None, PassedOn),
    ("application_name", None, PassedOn),
    ("options", None, PassedOn),
    ("sslcert", None, PassedOn),
    ("sslkey", None, PassedOn),
    ("statement-cache-capacity", None, PassedOn),
    ("client_encoding", None, NoEffect),
    ("gssdelegation", None, NoEffect),
    ("gsslib", None, NoEffect),
    ("keepalives", None, NoEffect),
    ("keepalives_count", None, NoEffect),
    ("keepalives_idle", None, NoEffect),
    ("keepalives_interval", None, NoEffect),
    ("krbsrvname", None, NoEffect),
    ("load_balance_hosts", None, NoEffect),
    ("sslcompression", None, NoEffect),
    ("sslnegotiation", None, NoEffect),
    ("sslpassword", None, NoEffect),
    ("tcp_user_timeout", None, NoEffect),
    (
        "channel_binding",
        Some("PGCHANNELBINDING"),
        Limited(&["disable", "prefer"], NO_CHANNEL_BINDING),
    ),
    (
        "gssencmode",
        Some("PGGSSENCMODE"),
        Limited(&["disable", "prefer"], NO_GSSAPI),
    ),
    ("passfile", None, Limited(&[], NO_PASSFILE)),
    (
        "require_auth",
        Some("PGREQUIREAUTH"),
        Limited(&[], NO_AUTH_CHOICE),
    ),
    (
        "requirepeer",
        Some("PGREQUIREPEER"),
        Limited(&[], NO_PEER_CHECK),
    ),
    ("service", Some("PGSERVICE"), Limited(&[], NO_SERVICE_FILE)),
    (
        "ssl_max_protocol_version",
        Some("PGSSLMAXPROTOCOLVERSION"),
        Limited(&["TLSv1.3"], NO_VERSION_CHOICE),
    ),
    (
        "ssl_min_protocol_version",
        Some("PGSSLMINPROTOCOLVERSION"),
        Limited(&["TLSv1", "TLSv1.1", "TLSv1.2"], NO_VERSION_CHOICE),
    ),
    (
        "sslcertmode",
        Some("PGSSLCERTMODE"),
        Limited(&["allow"], NO_CERTIFICATE_MODE),
    ),
    ("sslcrl", Some("PGSSLCRL"), Limited(&[], NO_REVOCATION)),
    (
        "sslcrldir",
        Some("PGSSLCRLDIR"),
        Limited(&[], NO_REVOCATION),
    ),
    ("sslsni", Some("PGSSLSNI"), Limited(&["1"], ALWAYS_SNI)),
    (
        "target_session_attrs",
        Some("PGTARGETSESSIONATTRS"),
        Limited(&["any", "primary", "read-write"], MUST_WRITE),
    ),
];

pub(super) struct Setting {
    /// Where it was set, in words for an error.
    source: String,
    pub value: String,
}

impl Setting {
    /// The error leaves the value out, since a password can end up in the wrong place.
    pub fn refused(&self, reason: impl Into<String>) -> ConnectError {
        ConnectError::Setting {
            setting: self.source.clone(),
            reason: reason.into(),
        }
    }
}

/// It holds the password, so it has no `Debug`.
#[derive(Default)]
pub(super) struct Settings {
    by_name: HashMap<&'static str, Setting>,
    /// The parameters that sqlx reads itself, in the URL's order.
    pub passed_on: Vec<(String, String)>,
}

impl Settings {
    /// Reads the URL, and the environment for what the URL leaves out.
    pub fn read(url: &str) -> Result<Self, ConnectError> {
        let url = StoreUrl::parse(url).ok_or(ConnectError::Url)?;
        let mut settings = Self::default();
        settings.add_environment();
        settings.add_url(&url)?;
        settings.check_limits()?;
        Ok(settings)
    }

    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.by_name.get(name)
    }

    /// As [`Self::get`], but an empty value counts as none.
    pub fn get_nonempty(&self, name: &str) -> Option<&Setting> {
        self.get(name).filter(|setting| !setting.value.is_empty())
    }

    fn add_environment(&mut self) {
        for (name, variable, _) in PARAMETERS {
            let Some(variable) = variable else { continue };
            let value = env::var_os(variable)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            if !value.is_empty() {
                self.by_name.insert(
                    name,
                    Setting {
                        source: format!("the variable {variable}"),
                        value,
                    },
                );
            }
        }
    }

    fn add_url(&mut self, url: &StoreUrl) -> Result<(), ConnectError> {
        for (written, value) in url.parameters().ok_or(ConnectError::Url)? {
            let (name, value) = usual_spelling(&written, value);
            match PARAMETERS.iter().find(|(known, ..)| *known == name) {
                Some((_, _, PassedOn)) => self.passed_on.push((written, value)),
                Some((known, ..)) => {
                    let source = format!("{written} in the store's URL");
                    self.by_name.insert(known, Setting { source, value });
                }
                None => return Err(unknown_parameter(url, name)),
            }
        }
        Ok(())
    }

    fn check_limits(&self) -> Result<(), ConnectError> {
        for (name, _, support) in PARAMETERS {
            if let Limited(values, reason) = support
                && let Some(setting) = self.get_nonempty(name)
                && !values
                    .iter()
                    .any(|value| value.eq_ignore_ascii_case(&setting.value))
            {
                return Err(setting.refused(*reason));
            }
        }
        Ok(())
    }
}

/// libpq and sqlx each take a few other spellings.
fn usual_spelling(name: &str, value: String) -> (&str, String) {
    match name {
        "ssl" if value == "true" => ("sslmode", "require".into()),
        "requiressl" if value.starts_with('1') => ("sslmode", "require".into()),
        "ssl-mode" => ("sslmode", value),
        "ssl-root-cert" | "ssl-ca" => ("sslrootcert", value),
        "ssl-cert" => ("sslcert", value),
        "ssl-key" => ("sslkey", value),
        _ if name.starts_with("options[") && name.ends_with(']') => ("options", value),
        _ => (name, value),
    }
}

fn unknown_parameter(url: &StoreUrl, name: &str) -> ConnectError {
    if url.query_may_hold_password() {
        return ConnectError::Setting {
            setting: "one of the parameters in the store's URL".into(),
            reason: "ask-user does not know it. Check their spelling, and percent-encode \
                any ? or & in the password"
                .into(),
        };
    }
    ConnectError::Setting {
        setting: format!("{name:?} in the store's URL"),
        reason: "ask-user does not know that parameter. Check its spelling, or remove it".into(),
    }
}
