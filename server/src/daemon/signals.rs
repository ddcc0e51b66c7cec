//! Listens for the signals that ask a process to end.

use std::io;

/// Completes on Ctrl-C or SIGTERM. It listens from this call on, not from the first poll, so that
/// an early signal does not kill the process.
#[cfg(unix)]
pub(crate) fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(crate) fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// Completes when the process's terminal closes. Without one, as under `nohup`, it never does.
#[cfg(unix)]
pub(crate) fn terminal_closed() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let hangup = if crate::util::terminal::stderr_is_terminal() {
        Some(signal(SignalKind::hangup())?)
    } else {
        None
    };
    Ok(async move {
        let Some(mut hangup) = hangup else {
            return std::future::pending().await;
        };
        hangup.recv().await;
    })
}

#[cfg(not(unix))]
pub(crate) fn terminal_closed() -> io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}
