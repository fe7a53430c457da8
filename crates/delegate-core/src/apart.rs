//! Runs a future whose steps may block, without holding up the runtime.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use tokio::runtime::Handle;
use tokio::sync::Notify;

/// Polls `future` on threads that may block, and drops it on one. Between its steps it holds no thread.
///
/// This suits a server's request that calls the store here and there: the other requests go on meanwhile.
pub async fn apart<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> T {
    let woken = Arc::new(Woken(Notify::new()));
    let mut waiting = DropApart(Some(Box::pin(future)));
    loop {
        let waker = Waker::from(woken.clone());
        let step = tokio::task::spawn_blocking(move || {
            let polled = waiting.0.as_mut().map(|future| future.as_mut().poll(&mut Context::from_waker(&waker)));
            let polled = polled.unwrap_or(Poll::Pending);
            waiting.0.take_if(|_| polled.is_ready());
            (waiting, polled)
        });
        waiting = match step.await {
            Ok((_, Poll::Ready(output))) => return output,
            Ok((waiting, Poll::Pending)) => waiting,
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            // The runtime is shutting down, and is about to drop this too.
            Err(_) => return std::future::pending().await,
        };
        woken.0.notified().await;
    }
}

struct Woken(Notify);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

struct DropApart<F: Send + 'static>(Option<Pin<Box<F>>>);

impl<F: Send + 'static> Drop for DropApart<F> {
    fn drop(&mut self) {
        // A runtime that is shutting down drops the closure at once, and so the future.
        if let Some((future, runtime)) = self.0.take().zip(Handle::try_current().ok()) {
            runtime.spawn_blocking(move || drop(future));
        }
    }
}
