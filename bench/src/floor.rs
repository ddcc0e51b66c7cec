//! The floor, which is the baseline for each figure: an axum server that does nothing, and the time
//! that the disk takes to sync.

use std::fs::File;
use std::io::Write;

use anyhow::{Result, anyhow};
use axum::Router;
use axum::body::Bytes;
use axum::http::Uri;
use axum::serve::ListenerExt;
use tokio::net::TcpSocket;

const REPLY: &str = r#"{"status":"answered","questionId":"q","sessionId":"s","answerToken":"t"}"#;

/// Serves a fixed reply, on a runtime like the real server's.
pub fn serve() -> Result<()> {
    let reply = async |uri: Uri, _: Bytes| {
        if uri.query() == Some(crate::client::BLOCKING) {
            std::future::pending::<()>().await;
        }
        REPLY
    };
    let serving = async move {
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let listener = socket.listen(4096)?;
        println!("listening on http://{}", listener.local_addr()?);
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        Ok(axum::serve(listener, Router::new().fallback(reply)).await?)
    };
    std::thread::spawn(|| tokio::runtime::Runtime::new()?.block_on(serving))
        .join()
        .map_err(|_| anyhow!("the floor failed"))?
}

/// Appends and syncs three lines, as long as the journal's lines for an ask, an answer and a
/// delivery.
pub fn three_synced_appends(mut file: &File) -> Result<()> {
    for length in [1_100, 300, 200] {
        file.write_all(&vec![b'x'; length])?;
        file.sync_data()?;
    }
    Ok(())
}
