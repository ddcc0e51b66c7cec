//! Takes a `postgres://` URL apart. Unlike other URLs, it can list several hosts:
//! `postgres://a:5432,b:5433/ask`.

use percent_encoding::percent_decode_str;
use url::Url;

/// It holds the password, so it has no `Debug`.
pub(super) struct StoreUrl {
    /// For each host, a URL with only that host and its port.
    hosts: Vec<Url>,
    /// The URL with a placeholder for its hosts.
    rest: Url,
}

impl StoreUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let (host_list, rest) = take_out_hosts(text.trim());
        let rest = Url::parse(&rest).ok()?;
        if !matches!(rest.scheme(), "postgres" | "postgresql") {
            return None;
        }
        // A password that was cut short by a bare slash would pass for the host and the database,
        // which errors name.
        let has_split_password = rest.fragment().is_some()
            || rest.path().contains('@')
            || rest.query_pairs().any(|(name, _)| name.contains('@'));
        if has_split_password {
            return None;
        }
        let mut hosts = Vec::new();
        for host in host_list.split(',') {
            hosts.push(Url::parse(&format!("postgres://{host}")).ok()?);
        }
        Some(Self { hosts, rest })
    }

    /// Every part of the URL, under libpq's name for it. A later one overrides an earlier one.
    pub fn parameters(&self) -> Option<Vec<(String, String)>> {
        let mut names = Vec::new();
        let mut ports = Vec::new();
        for host in &self.hosts {
            names.push(host.host_str().unwrap_or_default());
            ports.push(host.port().map(|port| port.to_string()).unwrap_or_default());
        }
        let has_port = self.hosts.iter().any(|host| host.port().is_some());
        let ports = if has_port {
            ports.join(",")
        } else {
            String::new()
        };
        let names = names.join(",");
        let parts = [
            ("host", names.as_str()),
            ("port", ports.as_str()),
            ("user", self.rest.username()),
            ("password", self.rest.password().unwrap_or_default()),
            ("dbname", self.rest.path().trim_start_matches('/')),
        ];
        let mut parameters = Vec::new();
        for (name, encoded) in parts {
            if !encoded.is_empty() {
                let value = percent_decode_str(encoded).decode_utf8().ok()?;
                parameters.push((name.to_owned(), value.into_owned()));
            }
        }
        parameters.extend(self.rest.query_pairs().into_owned());
        Some(parameters)
    }

    /// Whether what looks like a parameter's name could be a piece of a password with a bare `?` or
    /// `&` in it.
    pub fn query_may_hold_password(&self) -> bool {
        self.rest
            .query()
            .is_some_and(|query| query.contains('@') || query.contains("password="))
    }

    /// Whether it holds the user's password, or that of a key file.
    #[cfg(feature = "cli")]
    pub fn has_password(&self) -> bool {
        self.rest.password().is_some()
            || self
                .rest
                .query_pairs()
                .any(|(name, _)| name.ends_with("password"))
    }

    /// The hosts and the database, without the user, the password or the query.
    #[cfg(feature = "cli")]
    pub fn public_name(&self) -> Option<String> {
        let mut hosts = Vec::new();
        for host in &self.hosts {
            hosts.push(format!(
                "{}:{}",
                host.host_str()?,
                host.port().unwrap_or(5432)
            ));
        }
        Some(format!(
            "postgres://{}{}",
            hosts.join(","),
            self.rest.path()
        ))
    }
}

/// Returns the list of hosts, and the URL with a placeholder where the list was.
fn take_out_hosts(text: &str) -> (&str, String) {
    let Some((scheme, after_scheme)) = text.split_once("://") else {
        return ("", text.to_owned());
    };
    let authority_end = after_scheme
        .find(['/', '?', '#'])
        .unwrap_or(after_scheme.len());
    let (authority, path_and_query) = after_scheme.split_at(authority_end);
    let hosts_start = authority.rfind('@').map_or(0, |at| at + 1);
    let (credentials, hosts) = authority.split_at(hosts_start);
    (
        hosts,
        format!("{scheme}://{credentials}placeholder{path_and_query}"),
    )
}
