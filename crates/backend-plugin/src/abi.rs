//! The types of `include/delegate_plugin.h`, which states their rules. Change the two together.

use std::ffi::{CStr, c_char, c_void};

/// The version of the C interface. A plugin that was built for another is refused.
pub const ABI_VERSION: u32 = 1;

pub const ENTRY_NAME: &CStr = c"delegate_plugin";

pub type Entry = unsafe extern "C" fn() -> *const Table;
pub type Open = unsafe extern "C" fn(call: *const Call) -> *mut c_void;
pub type Method = unsafe extern "C" fn(worker: *mut c_void, call: *const Call);
pub type Close = unsafe extern "C" fn(worker: *mut c_void);

/// `DelegateCall`.
#[repr(C)]
pub struct Call {
    pub request: *const c_char,
    pub host: *mut c_void,
    pub write: unsafe extern "C" fn(host: *mut c_void, bytes: *const c_char, length: usize),
    pub cancelled: unsafe extern "C" fn(host: *mut c_void, wait_ms: u32) -> bool,
}

/// `DelegatePlugin`. Any function may be null in a table that C wrote.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Table {
    pub(crate) abi_version: u32,
    pub(crate) open: Option<Open>,
    pub(crate) check: Option<Method>,
    pub(crate) work: Option<Method>,
    pub(crate) close: Option<Close>,
}
