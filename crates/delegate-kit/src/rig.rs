//! The tool, for an agent of the rig framework.

use std::convert::Infallible;

use rig_core::tool::PortableTool;
use serde_json::Value;

use crate::Tool;

impl PortableTool for Tool {
    const NAME: &'static str = Self::NAME;
    type Args = Value;
    type Output = String;
    /// A refusal is a reply too: it tells the model what to do instead.
    type Error = Infallible;

    fn description(&self) -> String {
        self.description()
    }

    fn parameters(&self) -> Value {
        Self::parameters()
    }

    async fn call(&self, arguments: Value) -> Result<String, Infallible> {
        Ok(self.call(arguments).await)
    }
}
