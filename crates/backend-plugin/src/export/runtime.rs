//! The Tokio runtime of a Rust plugin.
//!
//! A plugin has its own copy of Tokio, which cannot see the host's runtime. Each call's future runs
//! on the thread that the host gave it. One further thread drives timers, I/O and spawned tasks, so
//! they go on between calls and while a call blocks.

use std::io;
use std::thread::{self, JoinHandle};

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

pub(super) struct Runtime {
    pub handle: Handle,
    driver: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Runtime {
    pub fn start() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        let (running, stopped) = oneshot::channel();
        let driver = thread::Builder::new().name("delegate-plugin-io".into()).spawn(move || {
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        })?;
        Ok(Self { handle, driver: Some((running, driver)) })
    }
}

impl Drop for Runtime {
    /// Returns once the spawned tasks have been dropped.
    fn drop(&mut self) {
        if let Some((running, driver)) = self.driver.take() {
            drop(running);
            let _ = driver.join();
        }
    }
}
