//! The signals that ask a command to end.

use std::io;

/// Ctrl-C or SIGTERM. Listens from the call on, not from the first poll, so that no early signal kills the process
/// outright.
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

/// The closing of the command's terminal. A command that has none, as under `nohup`, does not listen.
#[cfg(unix)]
pub(crate) fn terminal_closed() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let hangup = crate::util::terminal::stderr_is_terminal()
        .then(|| signal(SignalKind::hangup()))
        .transpose()?;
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
