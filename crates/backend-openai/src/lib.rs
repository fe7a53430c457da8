//! A worker for any OpenAI-compatible endpoint: Ollama, LM Studio, llama.cpp, vLLM or a hosted service.
//!
//! [`OpenAi`] carries the prompt of [`delegate_core::chat`] to `/chat/completions`, and turns each
//! way in which such servers fail into a [`Code`](delegate_core::Code).
//!
//! ```
//! use delegate_backend_openai::OpenAi;
//! use delegate_core::Delegate;
//!
//! let local = OpenAi::at("http://localhost:11434/v1", "qwen3:8b");
//! let hosted = OpenAi::at("https://api.example.com/v1", "small").api_key_env("EXAMPLE_API_KEY");
//! let delegate = Delegate::builder(local).build()?;
//! # Ok::<(), delegate_core::Error>(())
//! ```
//!
//! It needs a Tokio runtime with I/O and the timer enabled.

mod completion;
mod context;
mod endpoint;
mod fields;
mod key;
mod rejection;
mod settings;
mod thinking;
mod tokens;
mod transport;
mod window;
mod worker;

pub use settings::{BACKEND, OpenAiSettings};
pub use worker::OpenAi;
