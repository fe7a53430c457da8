//! One module for each command, with its `Args` and its `run`.

pub mod agent;
pub mod apply;
pub mod bench;
pub mod board;
pub mod cache;
mod checks;
pub mod completions;
pub mod config;
pub mod doctor;
pub mod export;
pub mod hook;
mod host_checks;
pub mod install;
pub mod mcp;
pub mod memory;
mod memory_check;
mod no_model;
pub mod plan;
mod prompt_hook;
pub mod result;
pub mod roots;
pub mod run;
pub mod self_test;
pub mod status;
pub mod text;
pub mod ui;
pub mod usage;
