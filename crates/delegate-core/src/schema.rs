//! A caller's JSON Schema.

use serde_json::Value;

use crate::display::shortened;
use crate::{Code, Error, Result};

/// A schema goes into every prompt.
const MAX_SCHEMA_BYTES: usize = 16_000;

/// A compiled JSON Schema. It never reads a file or the network: a `$ref` must point inside it.
#[derive(Clone, Debug)]
pub struct Schema(Validator);

#[cfg(feature = "schema")]
type Validator = jsonschema::Validator;

/// Without the feature there is no schema.
#[cfg(not(feature = "schema"))]
type Validator = std::convert::Infallible;

impl Schema {
    /// The schema in an argument, which may be JSON text. Empty text means none.
    pub fn as_given(argument: &Value) -> Option<Value> {
        match argument {
            Value::String(text) if text.trim().is_empty() => None,
            Value::String(text) => Some(serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())),
            schema => Some(schema.clone()),
        }
    }

    /// Compiles a schema, or says what is wrong with it.
    pub fn new(schema: &Value) -> Result<Self> {
        let invalid = |problem: &str| {
            let action = "Give one self-contained JSON Schema. A $ref must point inside it.";
            Error::refused(
                Code::InvalidArgument,
                format!("The schema cannot be used: {}.", shortened(problem, 300)),
                action,
            )
        };
        if !schema.is_object() {
            return Err(invalid("it is not a JSON object"));
        }
        if schema.to_string().len() > MAX_SCHEMA_BYTES {
            return Err(invalid(&format!("it is over {MAX_SCHEMA_BYTES} bytes")));
        }
        #[cfg(not(feature = "schema"))]
        return Err(invalid("this program was built without the `schema` feature of delegate-core"));
        #[cfg(feature = "schema")]
        jsonschema::options().offline().build(schema).map(Self).map_err(|error| invalid(&error.to_string()))
    }

    /// Says which rule a value breaks first, without repeating the value.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        #[cfg(not(feature = "schema"))]
        match (self.0, value) {}
        #[cfg(feature = "schema")]
        self.0.validate(value).map_err(|error| format!("{} (at \"{}\")", error.masked(), error.instance_path()))
    }
}
