//! The server's log, on standard error.

use std::io;

use tracing::Level;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::options::LogFormat;

pub(super) fn start(format: Option<LogFormat>) {
    // sqlx quotes URL parameters and lines of `.pgpass` that it does not understand, and either can be a password.
    let wanted = Targets::new()
        .with_default(Level::INFO)
        .with_target("rmcp", Level::WARN)
        .with_targets(["sqlx", "sqlx_core", "sqlx_postgres"].map(|name| (name, LevelFilter::OFF)));
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_ansi(false).with_target(false);
    let lines = if format == Some(LogFormat::Json) {
        lines.json().flatten_event(true).boxed()
    } else {
        lines.boxed()
    };
    tracing_subscriber::registry().with(lines).with(wanted).init();
}
