//! Accepts connections. `axum::serve` would let one that trickles its headers stay for ever.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::Request;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

/// Also ends an idle connection, so it is longer than the minute for which load balancers reuse one.
const HEADERS_WITHIN: Duration = Duration::from_secs(75);
/// The limit of a request's first line and headers, together.
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// About the most that a connection buffers each way. One read can go past it.
const BUFFER_BYTES: usize = 64 * 1024;
/// After a restart every agent connects at once.
const BACKLOG: u32 = 4096;

pub(crate) fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    raise_open_file_limit();
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Each waiting agent holds a connection, and shells often allow only 256 or 1,024.
fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
        let Rlimit { current, maximum } = getrlimit(Nofile);
        // macOS reports no maximum, and then refuses more than it really has.
        let mut wishes = [maximum, Some(65_536), Some(10_240)]
            .into_iter()
            .filter(|wish| current.is_some() && *wish > current);
        wishes.any(|current| setrlimit(Nofile, Rlimit { current, maximum }).is_ok());
    }
}

/// Returns once `stopping` is cancelled and every request in flight has had its reply.
pub(crate) async fn serve(mut listener: TcpListener, routes: Router, stopping: CancellationToken) {
    let open = watch::Sender::new(());
    while let Some((socket, peer)) = stopping
        .run_until_cancelled(Listener::accept(&mut listener))
        .await
    {
        // Small replies and events would otherwise wait for the last one's acknowledgement.
        let _ = socket.set_nodelay(true);
        tokio::spawn(converse(socket, peer, routes.clone(), open.subscribe()));
    }
    drop(listener);
    open.send_replace(());
    open.closed().await;
}

async fn converse(
    socket: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
    routes: Router,
    mut closing: watch::Receiver<()>,
) {
    let routes = routes.map_request(move |mut request: Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        request
    });
    let mut connection = std::pin::pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADERS_WITHIN)
            .max_header_size(MAX_HEADER_BYTES)
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(socket), TowerToHyperService::new(routes))
    );
    // An error is the client's, which has gone or spoke no HTTP.
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    /// Sends `start`, and then a byte every ten seconds of the test's own clock. Returns the reply.
    async fn trickle(start: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let plugin = crate::AskUser::builder()
            .workspace_root(folder.path())
            .build()
            .await
            .unwrap();
        let ((client, socket), open) = (tokio::io::duplex(1 << 20), watch::Sender::new(()));
        tokio::spawn(converse(
            socket,
            ([127, 0, 0, 1], 1).into(),
            plugin.router(),
            open.subscribe(),
        ));
        let ((mut reader, mut writer), mut reply) = (tokio::io::split(client), Vec::new());
        writer.write_all(start.as_bytes()).await.unwrap();
        for _ in 0..20 {
            if tokio::time::timeout(Duration::from_secs(10), reader.read_to_end(&mut reply))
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
    async fn a_request_that_trickles_or_overflows_is_ended() {
        let head = "POST /api/v1/sign-in HTTP/1.1\r\nhost: localhost\r\n";
        assert_eq!(trickle(&format!("{head}x: ")).await, "");
        let slow_body = trickle(&format!("{head}content-length: 9000\r\n\r\n")).await;
        assert!(
            slow_body.starts_with("HTTP/1.1 408") && slow_body.contains("8 KB a second"),
            "{slow_body}"
        );
        assert!(
            trickle(&format!("{head}content-length: 99000\r\n\r\n"))
                .await
                .starts_with("HTTP/1.1 413")
        );
        assert!(
            trickle(&format!("{head}x: {}", "a".repeat(2 * BUFFER_BYTES)))
                .await
                .starts_with("HTTP/1.1 431")
        );
    }
}
