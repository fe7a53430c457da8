//! One agent's program: its names, its settings, and how its failures are worded.
//!
//! The program's own words are matched but never repeated: they can hold a key or a piece of the prompt.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;
use std::process::ExitStatus;

use delegate_core::settings::Section;
use delegate_core::{Code, Profile, WorkerError};
use serde::{Deserialize, Serialize};

use crate::environment::ACCESS_VARIABLES;

/// What differs between the programs that serve as workers.
#[derive(Debug)]
pub struct Cli {
    /// What its makers call it.
    pub title: &'static str,
    /// The command that starts it.
    pub command: &'static str,
    /// Its npm package.
    pub package: &'static str,
    /// The file in that package which the command runs.
    pub entry: &'static str,
    /// The release that the tests run.
    pub tested_version: &'static str,
    /// How to sign in, after the words "ask the user to".
    pub sign_in: &'static str,
    /// The names, between spaces, of the variables that tell it where its login and its service are.
    /// One that ends in `*` stands for all that are set and start so.
    pub variables: &'static str,
}

/// The keys of `[workers.NAME]` for a program that needs no others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CliSettings {
    /// The model to ask, in place of the cheap one that the worker chooses.
    pub model: Option<String>,
    /// The most characters in one call.
    pub part_chars: Option<usize>,
    /// The most calls at once.
    pub concurrency: Option<usize>,
    /// The program, where it is not found by itself.
    pub command: Option<PathBuf>,
    /// The names of further environment variables to hand on.
    pub pass_env: Vec<String>,
}

impl Section for CliSettings {}

impl CliSettings {
    /// The profile of the worker with this name and these settings.
    pub fn profile(&self, name: &str) -> Profile {
        Profile {
            model: model_name(&self.model).map(str::to_owned),
            part_chars: self.part_chars,
            concurrency: self.concurrency,
            ..Profile::new(name)
        }
    }
}

/// The model that a setting names. A blank one names none.
pub fn model_name(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|model| !model.is_empty())
}

impl Cli {
    /// The names of the variables that its process gets beyond the system's own, which a host must pass to us.
    pub fn variables_needed(&self, pass_env: &[String]) -> Vec<String> {
        let set: BTreeSet<String> = env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
        let mut names = Vec::new();
        for listed in [self.variables, ACCESS_VARIABLES].into_iter().flat_map(str::split_whitespace) {
            match listed.strip_suffix('*') {
                Some(start) => names.extend(set.iter().filter(|name| name.starts_with(start)).cloned()),
                None => names.push(listed.to_owned()),
            }
        }
        names.extend_from_slice(pass_env);
        names
    }

    /// The command that installs or upgrades it.
    pub fn install_command(&self) -> String {
        format!("npm install -g {}", self.package)
    }

    /// The usual cause and next step of a failure with this code.
    pub fn failure(&self, code: Code) -> WorkerError {
        let title = self.title;
        let message = match code {
            Code::LoginRequired => format!("The service did not accept {title}'s login or key."),
            Code::QuotaExhausted => {
                "The account has no credit left for this model, or its plan's limit is used up.".into()
            }
            Code::RateLimited => "The service asked for fewer requests.".into(),
            Code::ModelNotFound => "The service does not offer this model.".into(),
            Code::Network => format!("{title} could not reach the model, or the connection broke."),
            Code::ServiceError => "The service could not do the request.".into(),
            Code::ContextTooSmall => "The part is larger than the model's context.".into(),
            Code::ReplyCut => "The reply stopped before its end.".into(),
            Code::ReplyFiltered => "The service's content filter stopped the reply.".into(),
            Code::ReplyTooLarge => format!("{title} printed more than any answer can be."),
            Code::EmptyReply => "The model's reply was empty.".into(),
            Code::Timeout => "The service stopped sending.".into(),
            _ => format!("{title} reported an error of its own."),
        };
        let error = WorkerError::new(code, message);
        match code {
            Code::LoginRequired => error.action(ask_the_user_to(self.sign_in)),
            Code::QuotaExhausted => error.action(ask_the_user_to("add credit or choose another model")),
            Code::RateLimited => error.action("Do the work yourself, or try again in a minute.").busy(None),
            Code::ModelNotFound => {
                error.action(ask_the_user_to(&format!("set the worker's model to one that {title} offers")))
            }
            Code::Network => error.action(
                "Do the work yourself, or try again. If it lasts, ask the user to check the network and the proxy.",
            ),
            Code::ContextTooSmall => error.action(ask_the_user_to("lower part_chars")),
            Code::ReplyCut => error.action("Ask for less at once, or ask the user to lower part_chars.").sent(true),
            Code::ReplyFiltered => error.sent(true),
            Code::WorkerFailed => error.action(DOCTOR),
            _ => error,
        }
    }

    /// The failure that the service reported with this HTTP status. A given `code` replaces the one that the status implies.
    pub fn refusal(&self, status: u64, code: Option<Code>) -> WorkerError {
        let code = code.unwrap_or(match status {
            401 | 403 => Code::LoginRequired,
            402 => Code::QuotaExhausted,
            404 => Code::ModelNotFound,
            413 => Code::ContextTooSmall,
            429 => Code::RateLimited,
            _ => Code::ServiceError,
        });
        let mut error = self.failure(code).sent(true);
        error.message += &format!(" (HTTP {status})");
        match status {
            400..500 => error.unbilled(),
            503 | 529 => error.busy(None),
            _ => error,
        }
    }

    /// It has no login, so nothing was sent.
    pub fn signed_out(&self) -> WorkerError {
        let mut error = self.failure(Code::LoginRequired).sent(false);
        error.message = format!("{} is not signed in.", self.title);
        error
    }

    /// It has no model that we may ask, for the reason in `message`, so nothing was sent.
    pub fn no_model(&self, message: impl Into<String>) -> WorkerError {
        let mut error = self.failure(Code::ModelNotFound).sent(false);
        error.message = message.into();
        error
    }

    /// The model asked for a tool.
    pub fn tool_call(&self) -> WorkerError {
        WorkerError::new(Code::MalformedReply, "The model called a tool, though it has none.").sent(true)
    }

    /// This release does not take one of our options or requests.
    pub fn too_old(&self) -> WorkerError {
        let Self { title, tested_version, .. } = self;
        let message = format!("This {title} lacks an option that is needed. Version {tested_version} has them all.");
        let remedy = format!("run `{}`", self.install_command());
        WorkerError::new(Code::WorkerFailed, message).action(ask_the_user_to(&remedy)).sent(false)
    }

    /// It could not be started, for the reason in `message`.
    pub fn cannot_start(&self, message: String) -> WorkerError {
        let action = "Do the work yourself, and ask the user to run `delegate doctor`.";
        WorkerError::new(Code::WorkerFailed, message).action(action).sent(false)
    }

    /// The output ended with no result. `complaint` is its standard error, if it never got the task.
    pub(crate) fn stopped_early(&self, status: Option<ExitStatus>, complaint: Option<&str>) -> WorkerError {
        let Self { title, command, .. } = self;
        let failed = |message: String| WorkerError::new(Code::WorkerFailed, message);
        let how = status.map(|status| format!(" ({status})")).unwrap_or_default();
        let unknown = ["unknown option", "unrecognized subcommand", "unexpected argument"];
        match complaint {
            Some(text) if unknown.iter().any(|words| text.contains(words)) => self.too_old(),
            Some(_) => failed(format!("{title} stopped while starting{how}.")).action(format!(
                "Do the work yourself, and ask the user to check that `{command}` starts in a terminal."
            )),
            None => failed(format!("{title} stopped without a result{how}.")).action(DOCTOR),
        }
    }
}

const DOCTOR: &str = "Do the work yourself, and ask the user to run `delegate doctor --live`.";

pub(crate) fn ask_the_user_to(remedy: &str) -> String {
    format!("Do the work yourself, or ask the user to {remedy}.")
}
