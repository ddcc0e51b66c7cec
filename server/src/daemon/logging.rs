//! Writes the server's log to standard error.

use std::io::{self, Write};

use tracing::Level;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::config::LogFormat;
use crate::util::terminal;

pub(crate) fn start(format: Option<LogFormat>) {
    // sqlx quotes URL parameters and lines of `.pgpass` that it does not understand, and either can
    // be a password.
    let filter = Targets::new()
        .with_default(Level::INFO)
        .with_target("rmcp", Level::WARN)
        .with_targets(["sqlx", "sqlx_core", "sqlx_postgres"].map(|name| (name, LevelFilter::OFF)));
    let format = format.unwrap_or(LogFormat::Text);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(move || SafeLines(format))
        .with_ansi(false)
        .with_target(false);
    let lines = if format == LogFormat::Json {
        lines.json().flatten_event(true).boxed()
    } else {
        lines.boxed()
    };
    tracing_subscriber::registry()
        .with(lines)
        .with(filter)
        .init();
}

/// Keeps each event on one line that is safe for a terminal. Each `write` gets one whole event.
struct SafeLines(LogFormat);

impl Write for SafeLines {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(event);
        let line = match self.0 {
            LogFormat::Text => terminal::one_line(text.trim_end()),
            LogFormat::Json => terminal::escaped(text.trim_end()),
        };
        io::stderr().write_all(format!("{line}\n").as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
