//! Binds the server's port and accepts connections.
//!
//! It uses hyper directly, because `axum::serve` cannot time out a client that sends its headers
//! slowly.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::Request;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::config::ServerConfig;
use super::discovery;
use super::failure::{Context, Failure};
use super::folders::Folders;

/// This also closes an idle connection, so it is longer than the minute for which load balancers
/// reuse one.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
/// The limit of a request's first line and headers, together.
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// About the most that a connection buffers each way. One read can go past it.
const BUFFER_BYTES: usize = 64 * 1024;
/// After a restart every agent connects at once.
const BACKLOG: u32 = 4096;

/// Listens on `--listen`. Without it, listens on loopback, on the last server's port if it is free.
pub(super) fn bind(config: &ServerConfig, folders: &Folders) -> Result<TcpListener, Failure> {
    if let Some(address) = config.listen {
        return bind_chosen(address, config);
    }
    if let Some(port) = discovery::remembered_port(&folders.data) {
        match listen((Ipv4Addr::LOCALHOST, port).into()) {
            Ok(listener) => return Ok(listener),
            Err(cause) => {
                tracing::warn!("the usual port {port} is not free, so the address changes: {cause}")
            }
        }
    }
    listen((Ipv4Addr::LOCALHOST, 0).into()).context("cannot listen on loopback")
}

fn bind_chosen(address: SocketAddr, config: &ServerConfig) -> Result<TcpListener, Failure> {
    if !connect_address(address).ip().is_loopback() && config.public_url.is_none() {
        return Err(Failure::bad_input(format!(
            "nobody could use {address}: \
             other hosts are refused unless --public-url names their way in"
        )));
    }
    listen(address).map_err(|cause| {
        let cause = match cause.kind() {
            io::ErrorKind::AddrInUse => "the port is already in use by another program".into(),
            _ => cause.to_string(),
        };
        Failure::new(format!(
            "cannot listen on {address}: {cause}. Choose another address with --listen"
        ))
    })
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()?
    } else {
        TcpSocket::new_v6()?
    };
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// The address at which this machine reaches a listener.
pub(super) fn connect_address(bound: SocketAddr) -> SocketAddr {
    match bound.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => (Ipv4Addr::LOCALHOST, bound.port()).into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => (Ipv6Addr::LOCALHOST, bound.port()).into(),
        _ => bound,
    }
}

/// Returns once `stopping` is cancelled and every request in flight has had its reply.
pub(super) async fn serve(mut listener: TcpListener, routes: Router, stopping: CancellationToken) {
    // Each waiting agent holds a connection, and shells often allow only 256 or 1,024 open files.
    // If the limit cannot be raised, the server still works within it.
    let _ = rlimit::increase_nofile_limit(u64::MAX);

    let connections = GracefulShutdown::new();
    while let Some((socket, peer)) = stopping
        .run_until_cancelled(Listener::accept(&mut listener))
        .await
    {
        // Small replies and events would otherwise wait for the last one's acknowledgement.
        let _ = socket.set_nodelay(true);
        tokio::spawn(serve_connection(
            socket,
            peer,
            routes.clone(),
            connections.watcher(),
        ));
    }
    drop(listener);
    connections.shutdown().await;
}

async fn serve_connection(
    socket: impl AsyncRead + AsyncWrite + Unpin + 'static,
    peer: SocketAddr,
    routes: Router,
    shutdown: Watcher,
) {
    let routes = routes.map_request(move |mut request: Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        request
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_header_size(MAX_HEADER_BYTES)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(socket), TowerToHyperService::new(routes));
    // An error means that the client went away or did not speak HTTP.
    let _ = shutdown.watch(connection).await;
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    const HEAD: &str = "POST /api/v1/sign-in HTTP/1.1\r\nhost: localhost\r\n";

    /// Sends `start`, and then a byte every ten seconds of the test's own clock. Returns the reply.
    async fn trickle(start: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let plugin = crate::plugin::AskUser::builder()
            .workspace_root(folder.path())
            .build()
            .await
            .unwrap();
        let (client, socket) = tokio::io::duplex(1 << 20);
        let peer = (Ipv4Addr::LOCALHOST, 1).into();
        let connections = GracefulShutdown::new();
        tokio::spawn(serve_connection(
            socket,
            peer,
            plugin.router(),
            connections.watcher(),
        ));

        let (mut reader, mut writer) = tokio::io::split(client);
        let mut reply = Vec::new();
        writer.write_all(start.as_bytes()).await.unwrap();
        for _ in 0..20 {
            let read = reader.read_to_end(&mut reply);
            if tokio::time::timeout(Duration::from_secs(10), read)
                .await
                .is_ok()
            {
                return String::from_utf8(reply).unwrap();
            }
            let _ = writer.write_all(b"a").await;
        }
        panic!("the connection is still open");
    }

    #[tokio::test(start_paused = true)]
    async fn slow_headers_close_the_connection() {
        assert_eq!(trickle(&format!("{HEAD}x: ")).await, "");
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_body_times_out() {
        let reply = trickle(&format!("{HEAD}content-length: 9000\r\n\r\n")).await;
        assert!(
            reply.starts_with("HTTP/1.1 408") && reply.contains("8 KB a second"),
            "{reply}"
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_large_body_is_refused() {
        let reply = trickle(&format!("{HEAD}content-length: 99000\r\n\r\n")).await;
        assert!(reply.starts_with("HTTP/1.1 413"));
    }

    #[tokio::test(start_paused = true)]
    async fn large_headers_are_refused() {
        let reply = trickle(&format!("{HEAD}x: {}", "a".repeat(2 * BUFFER_BYTES))).await;
        assert!(reply.starts_with("HTTP/1.1 431"));
    }
}
