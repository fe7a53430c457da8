//! Reads named arguments from JSON, and says what is wrong with them.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::display::shortened;
use crate::settings::suggestion;
use crate::{Code, Error, Result, mask};

/// The arguments of a tool call or a job file, as `A`. A `null` counts as absent, because models
/// often write one for an argument that they mean to leave out.
pub fn parse_arguments<A: DeserializeOwned>(mut arguments: Map<String, Value>) -> Result<A> {
    arguments.retain(|_, value| !value.is_null());
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let problem = unknown_key(&error.inner().to_string()).unwrap_or_else(|| format!("{error}."));
        let problem = mask(shortened(&problem, 400).into_owned()).text;
        Error::refused(
            Code::InvalidArgument,
            format!("The arguments cannot be used: {problem}"),
            "Correct them and try again.",
        )
    })
}

/// Rewords Serde's "unknown field `x`, expected one of `a`, `b`" to suggest the nearest name.
fn unknown_key(message: &str) -> Option<String> {
    let mut names = message.strip_prefix("unknown field")?.split('`').skip(1).step_by(2);
    let key = names.next()?;
    Some(format!("unknown key `{key}`{}", suggestion(key, names)))
}
