//! The end-to-end tests, as one program so that they are linked once.
//!
//! Those that need more than Rust are ignored here, and run by `.ci/run`.

mod agent;
mod back_off;
mod bench;
mod board;
mod cells;
mod claims;
mod cli;
mod codebuddy;
mod conformance;
mod consent;
mod coverage;
mod custom_ways;
mod destinations;
mod documents;
mod dropped_items;
mod each;
mod endurance;
mod erasure;
mod evidence;
mod follow_ups;
mod forgetting;
mod guide;
mod hosts;
mod http;
mod left_out;
mod library;
#[cfg(unix)]
mod login_workers;
mod logs;
mod looks;
mod markup;
mod masking;
mod masking_untidy_text;
mod mcp;
mod memory;
mod openai;
mod parts;
mod pipeline;
mod plugins;
mod prompt_hook;
#[cfg(unix)]
mod real_clients;
mod records;
mod recurring_secrets;
mod released_library;
mod replies;
mod responsive;
mod retries;
mod rows;
mod sandbox;
mod search;
mod secret_columns;
mod stated_secrets;
mod store;
mod structured;
mod upgrade;
mod warnings;
#[cfg(windows)]
mod windows_paths;
mod written;

use delegate_tests::Home;

fn home() -> Home {
    Home::new(env!("CARGO_BIN_EXE_delegate-under-test"))
}
