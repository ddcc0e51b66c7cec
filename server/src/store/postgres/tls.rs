//! Chooses how the server's certificate is checked, by libpq's rules as far as sqlx allows.

use std::path::{Path, PathBuf};
use std::{env, fs};

use sqlx::postgres::{PgConnectOptions, PgSslMode};

use super::ConnectError;
use super::settings::{Setting, Settings};

const PEM_START: &str = "-----BEGIN CERTIFICATE-----";

pub(super) struct Tls {
    mode: PgSslMode,
    /// The root file's certificates, as PEM. Empty if there is no root file.
    roots: Vec<u8>,
}

impl Tls {
    pub fn choose(settings: &Settings) -> Result<Self, ConnectError> {
        let mode = requested_mode(settings)?;
        let root_setting = settings.get_nonempty("sslrootcert");
        if let Some(setting) = root_setting
            && setting.value == "system"
        {
            if !matches!(mode, None | Some(PgSslMode::VerifyFull)) {
                return Err(setting.refused(
                    "anyone can get a certificate from the system's roots, so they need \
                     sslmode=verify-full",
                ));
            }
            return Ok(Self {
                mode: PgSslMode::VerifyFull,
                roots: Vec::new(),
            });
        }

        let mode = mode.unwrap_or_default();
        if matches!(
            mode,
            PgSslMode::Disable | PgSslMode::Allow | PgSslMode::Prefer
        ) {
            if root_setting.is_some() {
                tracing::warn!(
                    "sslrootcert is set, but with this sslmode PostgreSQL's certificate is not \
                     checked. Use sslmode=verify-full"
                );
            }
            return Ok(Self {
                mode,
                roots: Vec::new(),
            });
        }

        let roots = read_roots(root_setting)?;
        let mode = match mode {
            PgSslMode::Require if !roots.is_empty() => PgSslMode::VerifyCa,
            other => other,
        };
        let tls = Self { mode, roots };
        tls.warn_of_limits();
        Ok(tls)
    }

    pub fn apply(&self, options: PgConnectOptions) -> PgConnectOptions {
        // As in libpq. A server offers no TLS on its Unix socket.
        if options.get_socket().is_some() || options.get_host().starts_with('/') {
            return options.ssl_mode(PgSslMode::Disable);
        }
        // Empty roots are set too, to replace what sqlx has read from PGSSLROOTCERT.
        options
            .ssl_mode(self.mode)
            .ssl_root_cert_from_pem(self.roots.clone())
    }

    /// Logs each way in which the check is weaker than libpq's. sqlx always adds the system's roots
    /// to ours.
    fn warn_of_limits(&self) {
        if matches!(self.mode, PgSslMode::Require) {
            return;
        }
        if file_in_home("root.crl").is_some() {
            tracing::warn!(
                "PostgreSQL's certificate is not checked against ~/.postgresql/root.crl"
            );
        }
        if self.are_the_only_roots() {
            return;
        }
        if matches!(self.mode, PgSslMode::VerifyCa) {
            tracing::warn!(
                "the system's roots are trusted for PostgreSQL too, and this sslmode checks no \
                 name, so any public certificate would pass. Use sslmode=verify-full"
            );
        } else if !self.roots.is_empty() {
            tracing::warn!(
                "the system's roots are trusted for PostgreSQL too, beside the root file. To trust \
                 that file alone, also name it in SSL_CERT_FILE"
            );
        }
    }

    /// `SSL_CERT_FILE` and `SSL_CERT_DIR` replace the system's roots for the whole process.
    fn are_the_only_roots(&self) -> bool {
        let system_roots = env::var_os("SSL_CERT_FILE").and_then(|path| fs::read(path).ok());
        env::var_os("SSL_CERT_DIR").is_none() && system_roots.as_ref() == Some(&self.roots)
    }
}

fn requested_mode(settings: &Settings) -> Result<Option<PgSslMode>, ConnectError> {
    if let Some(setting) = settings.get("sslmode") {
        let invalid = |_| {
            setting.refused("it must be disable, allow, prefer, require, verify-ca or verify-full")
        };
        return setting.value.parse().map(Some).map_err(invalid);
    }
    let is_required = settings
        .get("requiressl")
        .is_some_and(|setting| setting.value.starts_with('1'));
    Ok(is_required.then_some(PgSslMode::Require))
}

/// Reads the root file that is named, or else libpq's usual one if it exists.
fn read_roots(setting: Option<&Setting>) -> Result<Vec<u8>, ConnectError> {
    if let Some(setting) = setting {
        // sqlx lets the variable hold the certificates themselves.
        if setting.value.trim_start().starts_with(PEM_START) {
            return Ok(setting.value.clone().into_bytes());
        }
        return read_root_file(Path::new(&setting.value)).map_err(|reason| setting.refused(reason));
    }
    let Some(path) = file_in_home("root.crt") else {
        return Ok(Vec::new());
    };
    read_root_file(&path).map_err(|reason| ConnectError::Setting {
        setting: "~/.postgresql/root.crt".into(),
        reason,
    })
}

fn read_root_file(path: &Path) -> Result<Vec<u8>, String> {
    let pem = fs::read(path).map_err(|error| format!("the file cannot be read: {error}"))?;
    if !String::from_utf8_lossy(&pem).contains(PEM_START) {
        return Err("the file holds no certificate in PEM form".into());
    }
    Ok(pem)
}

fn file_in_home(name: &str) -> Option<PathBuf> {
    let path = env::home_dir()?.join(".postgresql").join(name);
    path.exists().then_some(path)
}
