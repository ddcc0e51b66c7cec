//! Turns the settings into sqlx's options for each server that they name.

use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use url::form_urlencoded::Serializer;

use super::ConnectError;
use super::settings::Settings;
use super::tls::Tls;

/// How long a search of all the servers can take, without `connect_timeout`.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(15);

/// The servers that may be the primary. It holds the password, so it has no `Debug`.
pub(super) struct Servers {
    /// In the order in which to try them. There is at least one.
    pub options: Vec<PgConnectOptions>,
    /// How long each has to reply.
    pub connect_timeout: Duration,
}

impl Servers {
    pub fn from_url(url: &str) -> Result<Self, ConnectError> {
        let settings = Settings::read(url)?;
        let tls = Tls::choose(&settings)?;
        let hosts = list(&settings, "host");
        let addresses = list(&settings, "hostaddr");
        let ports = list(&settings, "port");
        let count = if hosts.is_empty() {
            addresses.len().max(1)
        } else {
            hosts.len()
        };
        if let Some(setting) = settings.get_nonempty("hostaddr")
            && (addresses.len() != count || !all_parse_as::<IpAddr>(&addresses))
        {
            return Err(setting.refused("it must hold one IP address for each host"));
        }
        if let Some(setting) = settings.get_nonempty("port")
            && ((ports.len() != 1 && ports.len() != count) || !all_parse_as::<u16>(&ports))
        {
            return Err(setting.refused("it must hold one port number, or one for each host"));
        }

        let mut options = Vec::new();
        for index in 0..count {
            let address = addresses.get(index).copied().unwrap_or_default();
            let host = hosts
                .get(index)
                .copied()
                .filter(|host| !host.is_empty())
                .unwrap_or(address);
            let port = ports
                .get(index)
                .or(ports.first())
                .copied()
                .unwrap_or_default();
            let location = [("host", host), ("hostaddr", address), ("port", port)];
            options.push(tls.apply(server_options(&settings, location)?));
        }
        Ok(Self {
            options,
            connect_timeout: connect_timeout(&settings, count)?,
        })
    }
}

/// Names a server in an error.
pub(super) fn place(options: &PgConnectOptions) -> String {
    match options.get_socket() {
        Some(folder) => format!("{}:{}", folder.display(), options.get_port()),
        None => format!("{}:{}", options.get_host(), options.get_port()),
    }
}

/// The items of a setting that has one for each host. An empty item means the default.
fn list<'a>(settings: &'a Settings, name: &str) -> Vec<&'a str> {
    settings
        .get_nonempty(name)
        .map(|setting| setting.value.split(',').collect())
        .unwrap_or_default()
}

fn all_parse_as<T: FromStr>(items: &[&str]) -> bool {
    items
        .iter()
        .all(|item| item.is_empty() || item.parse::<T>().is_ok())
}

/// Goes by way of a URL, since only then does sqlx look this server's password up in `~/.pgpass`.
fn server_options(
    settings: &Settings,
    location: [(&str, &str); 3],
) -> Result<PgConnectOptions, ConnectError> {
    let mut query = Serializer::new(String::new());
    query.extend_pairs(location.iter().filter(|(_, value)| !value.is_empty()));
    query.extend_pairs(&settings.passed_on);
    let url = format!("postgres:///?{}", query.finish());
    let mut options = PgConnectOptions::from_str(&url).map_err(|_| ConnectError::Url)?;
    if options.get_application_name().is_none() {
        let fallback = settings.get_nonempty("fallback_application_name");
        options = options.application_name(fallback.map_or("ask-user", |setting| &setting.value));
    }
    // PgBouncer refuses this start-up parameter, and no column holds a float.
    Ok(options.extra_float_digits(None))
}

fn connect_timeout(settings: &Settings, server_count: usize) -> Result<Duration, ConnectError> {
    let usual = SEARCH_TIMEOUT.div_f64(server_count as f64);
    let Some(setting) = settings.get_nonempty("connect_timeout") else {
        return Ok(usual);
    };
    match setting.value.trim().parse::<i32>() {
        Ok(seconds @ 1..) => Ok(Duration::from_secs(seconds.unsigned_abs().into())),
        // As in libpq, zero or less is the same as not set.
        Ok(_) => Ok(usual),
        Err(_) => Err(setting.refused("it must be a whole number of seconds")),
    }
}
