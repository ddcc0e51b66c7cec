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

/// Completes on SIGHUP, wherever the process's output goes.
#[cfg(unix)]
pub(crate) fn hung_up() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        hangup.recv().await;
    })
}

#[cfg(not(unix))]
pub(crate) fn hung_up() -> io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}

/// Completes when the process's terminal closes. Without one, as under `nohup`, it never does.
pub(crate) fn terminal_closed() -> io::Result<impl Future<Output = ()>> {
    let hangup = crate::util::terminal::stderr_is_terminal()
        .then(hung_up)
        .transpose()?;
    Ok(async move {
        match hangup {
            Some(hangup) => hangup.await,
            None => std::future::pending().await,
        }
    })
}
