//! The `OTEL_*` variables that the exporter library leaves to us.

use std::time::Duration;
use std::{env, fs};

use opentelemetry_otlp::Protocol;
use opentelemetry_sdk::Resource;
use reqwest::{Certificate, Client, Identity};

use super::NAME;
use crate::telemetry::ExportError;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn is_disabled() -> bool {
    variable_equals("OTEL_SDK_DISABLED", "true") || variable_equals("OTEL_LOGS_EXPORTER", "none")
}

pub(in crate::telemetry) fn endpoint() -> Option<String> {
    setting("ENDPOINT")
}

pub(super) fn protocol() -> Result<Protocol, ExportError> {
    match setting("PROTOCOL").as_deref() {
        None | Some("http/protobuf") => Ok(Protocol::HttpBinary),
        Some("http/json") => Ok(Protocol::HttpJson),
        Some(other) => {
            Err(format!("the OTLP protocol must be http/protobuf or http/json, not {other}").into())
        }
    }
}

pub(super) fn resource() -> Resource {
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || variable("OTEL_RESOURCE_ATTRIBUTES")
            .is_some_and(|attributes| attributes.contains("service.name="));
    if is_named {
        Resource::builder().build()
    } else {
        Resource::builder().with_service_name(NAME).build()
    }
}

/// A client with the timeout and the certificates that the variables name.
pub(super) fn http_client() -> Result<Client, ExportError> {
    let mut client = Client::builder();
    if let Some(timeout) = timeout() {
        client = client.timeout(timeout);
    }
    if let Some(pem) = file("CERTIFICATE")? {
        let roots = Certificate::from_pem_bundle(&pem).unwrap_or_default();
        if roots.is_empty() {
            return Err("the OTLP CERTIFICATE file holds no certificate in PEM form".into());
        }
        client = client.tls_built_in_root_certs(false);
        for root in roots {
            client = client.add_root_certificate(root);
        }
    }
    match (file("CLIENT_CERTIFICATE")?, file("CLIENT_KEY")?) {
        (Some(certificate), Some(key)) => {
            let identity = Identity::from_pem(&[certificate, key].join(&b'\n')).map_err(
                |_| "the OTLP CLIENT_CERTIFICATE and CLIENT_KEY files must be in PEM form",
            )?;
            client = client.identity(identity);
        }
        (None, None) => {}
        _ => return Err("the OTLP CLIENT_CERTIFICATE and CLIENT_KEY must be set together".into()),
    }
    Ok(client.build()?)
}

/// `None` means no limit.
fn timeout() -> Option<Duration> {
    let Some(text) = setting("TIMEOUT") else {
        return Some(DEFAULT_TIMEOUT);
    };
    match text.parse() {
        Ok(0) => None,
        Ok(millis) => Some(Duration::from_millis(millis)),
        Err(_) => {
            tracing::warn!(
                "the OTLP timeout {text:?} is not a number of milliseconds, so it is ignored"
            );
            Some(DEFAULT_TIMEOUT)
        }
    }
}

/// The contents of the file that a setting names.
fn file(name: &str) -> Result<Option<Vec<u8>>, ExportError> {
    let Some(path) = setting(name) else {
        return Ok(None);
    };
    // The path is left out, since someone may have put the key itself there.
    let contents =
        fs::read(path).map_err(|error| format!("cannot read the OTLP {name} file: {error}"))?;
    Ok(Some(contents))
}

/// The setting for logs, else the one for all signals.
fn setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_LOGS_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn variable_equals(name: &str, expected: &str) -> bool {
    variable(name).is_some_and(|value| value.eq_ignore_ascii_case(expected))
}
