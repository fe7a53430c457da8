//! The worker against scripted servers on loopback.

mod failures;
mod fields;
mod keys;
mod llama_cpp;
mod replies;
mod server;
mod services;
mod window;

use delegate_core::{Assignment, Draft, Kind, Worker, WorkerError};

const SOURCE: &str = "The launch moved to 14 March.";
const GOOD: &str = r#"{"answer": "14 March", "evidence": [{"source": "a.md", "quote": "moved to 14 March"}]}"#;

fn question() -> Assignment {
    Assignment::new(Kind::Extract, "When is the launch?", [("a.md", SOURCE)])
}

async fn ask(worker: &impl Worker) -> Result<Draft, WorkerError> {
    worker.work(&question()).await
}
