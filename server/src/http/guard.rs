//! The first gate: only requests for this site, from this site, get any further.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use ask_user_shared::ErrorCode;
use axum::extract::{ConnectInfo, FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::error::{HttpError, HttpResult};
use crate::app::App;
use crate::site::Site;

/// Sent with every reply that does not set its own.
const DEFAULT_HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    (
        "content-security-policy",
        "default-src 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// Where the client believes that it is talking to.
#[derive(Debug, Clone)]
pub(super) struct Visit {
    pub origin: String,
    pub port: u16,
    pub is_https: bool,
}

pub(super) async fn guard(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut response = match check(&app.site, &request) {
        Ok(visit) => {
            request.extensions_mut().insert(visit);
            next.run(request).await
        }
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in DEFAULT_HEADERS {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

fn check(site: &Site, request: &Request) -> HttpResult<Visit> {
    let named = request
        .headers()
        .get(header::HOST)
        .map(|host| Authority::try_from(host.as_bytes()).ok());
    let host = named
        .unwrap_or_else(|| request.uri().authority().cloned())
        .filter(|host| !host.as_str().contains('@'));
    // A foreign name that resolves to this machine is how a web page would get at it (DNS rebinding).
    let visit = host.and_then(|host| visit(site, &host, request.uri().path())).ok_or_else(|| {
        let message = "This server does not answer to that Host. To reach it by that name, set --public-url.";
        HttpError::new(ErrorCode::Forbidden, message)
    })?;
    let is_own = |origin: &HeaderValue| {
        *origin == visit.origin || site.public_origin().is_some_and(|own| *origin == own)
    };
    if !request.headers().get_all(header::ORIGIN).iter().all(is_own) {
        let message = "Requests from that Origin are not allowed. If it is this server's own address, set --public-url.";
        return Err(HttpError::new(ErrorCode::Forbidden, message));
    }
    Ok(visit)
}

fn visit(site: &Site, host: &Authority, path: &str) -> Option<Visit> {
    let name = host.host().to_ascii_lowercase();
    let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
    // A load balancer or a scraper knows each node only by its address.
    let is_probe = site.public_url.is_some() && ["/healthz", "/readyz", "/metrics"].contains(&path);
    if name == "localhost" || address.is_ok_and(|address| address.is_loopback() || is_probe) {
        let origin = format!("http://{}", host.as_str().to_ascii_lowercase());
        return Some(Visit {
            origin,
            port: host.port_u16().unwrap_or(80),
            is_https: false,
        });
    }
    // Proxies differ in whether they pass the port on, so only the name counts.
    let public = site
        .public_url
        .as_ref()
        .filter(|url| url.host_str() == Some(&name))?;
    Some(Visit {
        origin: site.public_origin()?,
        port: public.port_or_known_default()?,
        is_https: public.scheme() == "https",
    })
}

/// Where a request comes from, as far as that is known.
pub(super) struct ClientAddress(pub Option<IpAddr>);

impl FromRequestParts<Arc<App>> for ClientAddress {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        let peer = parts
            .extensions
            .get()
            .map(|ConnectInfo::<SocketAddr>(peer)| peer.ip().to_canonical());
        let is_near = |peer: IpAddr| match peer {
            IpAddr::V4(peer) => peer.is_loopback() || peer.is_private(),
            IpAddr::V6(peer) => peer.is_loopback() || peer.is_unique_local(),
        };
        // Only the last entry is the proxy's own word. The client wrote any before it.
        let forwarded = parts.headers.get_all("x-forwarded-for").iter().next_back();
        let forwarded =
            forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        Ok(Self(
            forwarded
                .filter(|_| app.site.public_url.is_some() && peer.is_none_or(is_near))
                .or(peer),
        ))
    }
}
