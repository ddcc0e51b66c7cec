//! The environment variables that `mcp` and its server read, for agents that do not pass them on by themselves.

use std::env;
use std::process::Command;

use clap::Args;

use crate::cli::options::GlobalOptions;
use crate::daemon::failure::{Context, Failure};
use crate::daemon::program;

/// Gemini CLI removes these, because the name or the value looks like a secret.
pub(crate) const SECRET_LOOKING: [&str; 25] = [
    "ASK_USER_AGENT_TOKEN",
    "ASK_USER_PERSON_TOKEN",
    "ASK_USER_WEBHOOK",
    "ASK_USER_WEBHOOK_SECRET",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "OTEL_EXPORTER_OTLP_CERTIFICATE",
    "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE",
    "OTEL_EXPORTER_OTLP_CLIENT_KEY",
    "OTEL_EXPORTER_OTLP_HEADERS",
    "OTEL_EXPORTER_OTLP_LOGS_CERTIFICATE",
    "OTEL_EXPORTER_OTLP_LOGS_CLIENT_CERTIFICATE",
    "OTEL_EXPORTER_OTLP_LOGS_CLIENT_KEY",
    "OTEL_EXPORTER_OTLP_LOGS_HEADERS",
    "PGPASSWORD",
    "PGREQUIREAUTH",
    "PGSSLCERT",
    "PGSSLCERTMODE",
    "PGSSLKEY",
    "PGSSLROOTCERT",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "XAUTHORITY",
    "http_proxy",
    "https_proxy",
];

const DESKTOP: &[&str] = &[
    "BROWSER",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "SSH_CONNECTION",
    "WAYLAND_DISPLAY",
    "WSL_DISTRO_NAME",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
    "XDG_STATE_HOME",
];

const PROXY: &[&str] = &["ALL_PROXY", "NO_PROXY", "all_proxy", "no_proxy"];

/// With those that the store only refuses, since a security setting must not be lost on the way.
const POSTGRES: &[&str] = &[
    "PGAPPNAME",
    "PGCHANNELBINDING",
    "PGCONNECT_TIMEOUT",
    "PGDATABASE",
    "PGGSSENCMODE",
    "PGHOST",
    "PGHOSTADDR",
    "PGOPTIONS",
    "PGPASSFILE",
    "PGPORT",
    "PGREQUIREPEER",
    "PGREQUIRESSL",
    "PGSERVICE",
    "PGSSLCRL",
    "PGSSLCRLDIR",
    "PGSSLMAXPROTOCOLVERSION",
    "PGSSLMINPROTOCOLVERSION",
    "PGSSLMODE",
    "PGSSLSNI",
    "PGTARGETSESSIONATTRS",
    "PGUSER",
];

const TELEMETRY: &[&str] = &[
    "OTEL_EXPORTER_OTLP_COMPRESSION",
    "OTEL_EXPORTER_OTLP_ENDPOINT",
    "OTEL_EXPORTER_OTLP_LOGS_COMPRESSION",
    "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT",
    "OTEL_EXPORTER_OTLP_LOGS_PROTOCOL",
    "OTEL_EXPORTER_OTLP_LOGS_TIMEOUT",
    "OTEL_EXPORTER_OTLP_PROTOCOL",
    "OTEL_EXPORTER_OTLP_TIMEOUT",
    "OTEL_LOGS_EXPORTER",
    "OTEL_RESOURCE_ATTRIBUTES",
    "OTEL_SDK_DISABLED",
    "OTEL_SERVICE_NAME",
];

/// Every variable, in order. Codex passes on only those that an entry names.
pub(crate) fn all() -> Vec<String> {
    let listed = [&SECRET_LOOKING[..], DESKTOP, PROXY, POSTGRES, TELEMETRY].concat();
    let mut names: Vec<String> = listed.into_iter().map(String::from).collect();
    let options = GlobalOptions::augment_args(clap::Command::new(program::NAME));
    for option in options.get_arguments() {
        names.extend(
            option
                .get_env()
                .map(|name| name.to_string_lossy().into_owned()),
        );
    }
    names.sort();
    names.dedup();
    names
}

/// Where an entry names a variable that is not set, Gemini CLI sets it to nothing. Libraries would take that for an
/// empty password or file name. A process cannot safely change its own variables, so this one starts again without them.
pub(crate) fn restart_without_empty() -> Result<(), Failure> {
    let is_empty = |name: &&str| env::var_os(name).is_some_and(|value| value.is_empty());
    let empty: Vec<&str> = SECRET_LOOKING.into_iter().filter(is_empty).collect();
    if empty.is_empty() {
        return Ok(());
    }
    let mut again = Command::new(program::file());
    again.args(env::args_os().skip(1));
    for name in empty {
        again.env_remove(name);
    }
    Err(replace_process(&mut again)).context("cannot start again without the empty variables")
}

/// Returns only if it fails.
#[cfg(unix)]
fn replace_process(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(command: &mut Command) -> std::io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(3)),
        Err(error) => error,
    }
}
