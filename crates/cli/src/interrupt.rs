//! Ctrl-C and its kin.

use delegate_core::{Code, Error, Result};

/// Runs `work` until it ends or the process is asked to stop. Dropping it then stops its workers
/// and hands back its unsent calls.
pub async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        biased;
        () = interrupted() => {
            let action = "Run it again to go on: finished parts are not sent twice.";
            Err(Error::failed(Code::Cancelled, "The command was interrupted.", action).sent(None))
        }
        result = work => result,
    }
}

/// Runs `work` to its end even if the process is asked to stop meanwhile, so that Ctrl-C leaves no write half done.
pub async fn uninterrupted<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // The signals are caught before it starts, and it has no pause to be stopped at.
    unless_interrupted(async { work() }).await
}

/// Ends when the process is asked to stop. If that cannot be watched, the system's default ends the process.
pub async fn interrupted() {
    #[cfg(unix)]
    let terminated = async {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate()).ok()?.recv().await
    };
    #[cfg(windows)]
    let terminated = async { tokio::signal::windows::ctrl_break().ok()?.recv().await };
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = terminated => {}
        else => std::future::pending().await,
    }
}
