//! Checks the `Host` and `Origin` of every request, before anything else looks at it.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use ask_user_shared::ErrorCode;
use axum::extract::{ConnectInfo, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, header};
use axum::response::Response;

use super::App;
use super::error::{HttpError, HttpResult};
use crate::core::site::Site;

/// Sent with every reply that does not set its own.
static DEFAULT_HEADERS: [(HeaderName, HeaderValue); 5] = [
    fixed("cache-control", "no-store"),
    fixed(
        "content-security-policy",
        "default-src 'none'; frame-ancestors 'none'",
    ),
    fixed("cross-origin-resource-policy", "same-origin"),
    fixed("referrer-policy", "same-origin"),
    fixed("x-content-type-options", "nosniff"),
];

const fn fixed(name: &'static str, value: &'static str) -> (HeaderName, HeaderValue) {
    (
        HeaderName::from_static(name),
        HeaderValue::from_static(value),
    )
}

/// The address at which the client reached this server.
#[derive(Debug, Clone)]
pub(super) struct RequestOrigin {
    pub url: String,
    pub port: u16,
    pub is_https: bool,
}

pub(super) fn add_default_headers(response: &mut Response) {
    let headers = response.headers_mut();
    headers.reserve(DEFAULT_HEADERS.len());
    for (name, value) in &DEFAULT_HEADERS {
        headers.entry(name).or_insert_with(|| value.clone());
    }
}

pub(super) fn check(site: &Site, request: &Request) -> HttpResult<RequestOrigin> {
    // A web page could get at this server through a foreign name that resolves to this machine
    // (DNS rebinding), so only known names are served.
    let known = host_of(request).and_then(|host| known_origin(site, &host, request.uri().path()));
    let Some(origin) = known else {
        let message = "This server does not answer to that Host. To reach it by that name, set \
                       --public-url.";
        return Err(HttpError::new(ErrorCode::Forbidden, message));
    };
    let is_own = |sent: &HeaderValue| {
        *sent == origin.url || site.public_origin().is_some_and(|public| *sent == public)
    };
    if !request.headers().get_all(header::ORIGIN).iter().all(is_own) {
        let message = "Requests from that Origin are not allowed. If it is this server's own \
                       address, set --public-url.";
        return Err(HttpError::new(ErrorCode::Forbidden, message));
    }
    Ok(origin)
}

/// HTTP/1 names the host in a header, and HTTP/2 in the URI.
fn host_of(request: &Request) -> Option<Authority> {
    let host = match request.headers().get(header::HOST) {
        Some(header) => Authority::try_from(header.as_bytes()).ok()?,
        None => request.uri().authority()?.clone(),
    };
    Some(host).filter(|host| !host.as_str().contains('@'))
}

/// `None` unless `host` is loopback or the public URL's host.
fn known_origin(site: &Site, host: &Authority, path: &str) -> Option<RequestOrigin> {
    let name = host.host().to_ascii_lowercase();
    let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
    // A load balancer or a metrics scraper knows each node only by its address.
    let is_probe = site.public_url.is_some() && ["/healthz", "/readyz", "/metrics"].contains(&path);
    if name == "localhost" || address.is_ok_and(|address| address.is_loopback() || is_probe) {
        return Some(RequestOrigin {
            url: format!("http://{}", host.as_str().to_ascii_lowercase()),
            port: host.port_u16().unwrap_or(80),
            is_https: false,
        });
    }
    // Proxies differ in whether they pass the port on, so only the name counts.
    let public = site.public_url.as_ref()?;
    if public.host_str() != Some(&name) {
        return None;
    }
    Some(RequestOrigin {
        url: site.public_origin()?,
        port: public.port_or_known_default()?,
        is_https: public.scheme() == "https",
    })
}

/// Where a request comes from, as far as that is known.
pub(super) struct ClientAddress(pub Option<IpAddr>);

impl FromRequestParts<Arc<App>> for ClientAddress {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        let connection = parts.extensions.get::<ConnectInfo<SocketAddr>>();
        let peer = connection.map(|ConnectInfo(peer)| peer.ip().to_canonical());
        let is_behind_proxy = app.site.public_url.is_some() && peer.is_none_or(is_private);
        if is_behind_proxy {
            return Ok(Self(forwarded_for(parts).or(peer)));
        }
        Ok(Self(peer))
    }
}

fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    }
}

/// Only the last entry comes from the proxy. The client may have written any before it.
fn forwarded_for(parts: &Parts) -> Option<IpAddr> {
    let header = parts
        .headers
        .get_all("x-forwarded-for")
        .iter()
        .next_back()?;
    let last = header.to_str().ok()?.rsplit(',').next()?;
    last.trim().parse().ok()
}
