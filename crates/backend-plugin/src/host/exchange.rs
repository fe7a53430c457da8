//! The host's half of one call: the request, the reply so far, and whether it is cancelled.

use std::ffi::{CString, c_char, c_void};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use delegate_core::chat::MAX_REPLY_BYTES;
use delegate_core::display::{one_line, shortened};
use delegate_core::{Code, WorkerError, mask};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::error::Category;
use serde_json::{Map, Value};

use super::failed;
use crate::abi::Call;
use crate::messages::Reply;

/// The most of a plugin's error message, or of its action, that is passed on.
const MAX_MESSAGE_BYTES: usize = 600;

pub(super) struct Exchange {
    request: CString,
    state: Mutex<State>,
    on_cancel: Condvar,
}

#[derive(Default)]
struct State {
    reply: Vec<u8>,
    too_large: bool,
    cancelled: bool,
}

impl Exchange {
    pub fn new(request: &impl Serialize) -> Result<Self, WorkerError> {
        // JSON escapes NUL, so neither step fails on our types.
        let request = serde_json::to_vec(request).ok().and_then(|json| CString::new(json).ok());
        let request = request.ok_or_else(|| failed("The plugin's request could not be written.").sent(false))?;
        Ok(Self { request, state: Mutex::default(), on_cancel: Condvar::new() })
    }

    /// The plugin's view, which is valid while `self` is neither moved nor dropped.
    pub fn as_call(&self) -> Call {
        Call { request: self.request.as_ptr(), host: std::ptr::from_ref(self).cast_mut().cast(), write, cancelled }
    }

    pub fn cancel_on_drop(&self) -> CancelOnDrop<'_> {
        CancelOnDrop(self)
    }

    /// Reads what the plugin wrote, once it has returned.
    pub fn reply<T: DeserializeOwned>(&self) -> Result<T, WorkerError> {
        let state = self.state();
        if state.too_large {
            let message = format!("The plugin's reply passed {} MiB.", MAX_REPLY_BYTES >> 20);
            return Err(WorkerError::new(Code::ReplyTooLarge, message));
        }
        if state.reply.is_empty() {
            return Err(WorkerError::new(Code::EmptyReply, "The plugin returned without writing a reply."));
        }
        match serde_json::from_slice(&state.reply) {
            Ok(Reply::Ok(value)) => Ok(value),
            Ok(Reply::Error(fields)) => Err(error_from(fields)),
            // Serde's own message would repeat the plugin's output.
            Err(error) => {
                let fault = match error.classify() {
                    Category::Data => "has a member of the wrong name or type",
                    Category::Eof => "stops in the middle of its JSON",
                    Category::Syntax | Category::Io => "is not UTF-8 JSON",
                };
                Err(malformed(&format!("{fault} (line {}, column {})", error.line(), error.column())))
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cancel(&self) {
        self.state().cancelled = true;
        self.on_cancel.notify_all();
    }
}

pub(super) struct CancelOnDrop<'a>(&'a Exchange);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

unsafe extern "C" fn write(host: *mut c_void, bytes: *const c_char, length: usize) {
    // SAFETY: `host` comes from `as_call`, and the header forbids its use after the call.
    let exchange = unsafe { &*host.cast::<Exchange>() };
    let mut state = exchange.state();
    if length > MAX_REPLY_BYTES - state.reply.len() {
        state.too_large = true;
        drop(state);
        exchange.cancel();
    } else if !bytes.is_null() {
        // SAFETY: the plugin passes `length` readable bytes, and they are copied before it goes on.
        state.reply.extend_from_slice(unsafe { std::slice::from_raw_parts(bytes.cast(), length) });
    }
}

unsafe extern "C" fn cancelled(host: *mut c_void, wait_ms: u32) -> bool {
    // SAFETY: `host` comes from `as_call`, and the header forbids its use after the call.
    let exchange = unsafe { &*host.cast::<Exchange>() };
    let wait = Duration::from_millis(wait_ms.into());
    let waited = exchange.on_cancel.wait_timeout_while(exchange.state(), wait, |state| !state.cancelled);
    waited.unwrap_or_else(PoisonError::into_inner).0.cancelled
}

fn error_from(mut fields: Map<String, Value>) -> WorkerError {
    // A newer plugin may have codes that we lack. Its message is still worth showing.
    if fields.get("code").is_none_or(|code| matches!(Code::deserialize(code), Err(_) | Ok(Code::Other(_)))) {
        fields.insert("code".into(), Code::WorkerFailed.to_string().into());
    }
    let Ok(mut error) = WorkerError::deserialize(&fields) else {
        return malformed("is an error with no message, or with a member of the wrong type");
    };
    error.message = shown(error.message);
    error.action = error.action.map(shown);
    error
}

fn shown(text: String) -> String {
    shortened(&one_line(&mask(text).text), MAX_MESSAGE_BYTES).into_owned()
}

fn malformed(fault: &str) -> WorkerError {
    WorkerError::new(Code::MalformedReply, format!("The plugin's reply {fault}."))
}
