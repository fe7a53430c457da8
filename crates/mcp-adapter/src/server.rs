//! Lists the tools and routes calls to them.

use std::sync::Arc;

use delegate_core::{Error, Settings, report};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::call::CODEX_SANDBOX_STATE;
use crate::consent::{Asked, Consent, can_ask};
use crate::{Call, Setup, Tool, tools};

/// While Codex defers a server's tools, its model sees only the first 250 characters of the first line.
const INSTRUCTIONS: &str = "Before reading over 10 KB of files or logs just to summarize, extract, classify or \
translate, call `delegate` with the paths instead: a cheap model reads them and you get a short answer with verified \
path:line quotes.\nOne call is enough: no plan or status first, no re-reading of quotes. Keep consequential judgement, \
secrets and actions for yourself.";

/// An MCP server. Clones share their setup and tools.
#[derive(Clone)]
pub struct Server {
    setup: Arc<dyn Setup>,
    tools: Vec<Arc<dyn Tool>>,
    consent: Arc<Consent>,
}

impl Server {
    /// A server with the five basic tools.
    pub fn new(setup: impl Setup + 'static) -> Self {
        Self { setup: Arc::new(setup), tools: tools::basic(), consent: Arc::default() }
    }

    /// Adds a tool, which is offered while its toolset is switched on.
    #[must_use]
    pub fn with_tool(mut self, tool: impl Tool + 'static) -> Self {
        self.tools.push(Arc::new(tool));
        self
    }

    fn is_on(&self, tool: &dyn Tool) -> bool {
        tool.toolset().is_none_or(|toolset| self.setup.toolsets().iter().any(|name| name == toolset))
    }

    /// An error is the text of a refusal or a failure.
    async fn reply(
        &self,
        tool: &dyn Tool,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, String> {
        let worded = |error: Error| report::error(&error, Settings::default().reply_bytes);
        let settings_file = self.setup.settings_file().filter(|_| tool.asks_for_roots() && can_ask(&context));
        if let Some(file) = settings_file {
            self.consent.take_answer(&request, file).await.map_err(worded)?;
        }
        loop {
            let delegate = self.setup.delegate().await.map_err(worded)?;
            let arguments = if settings_file.is_some() { request.arguments.clone() } else { request.arguments.take() };
            let (setup, worker) = (self.setup.clone(), delegate.profile().name.clone());
            let call = Call { delegate, setup, arguments: arguments.unwrap_or_default(), context: context.clone() };
            let (limit, patience) = (call.reply_bytes(), call.time_limit());
            let error = match tool.call(call).await {
                Ok(text) => return Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into()),
                Err(error) => error,
            };
            let asked = match error.folder_to_allow.as_ref().zip(settings_file) {
                Some((folder, file)) => self.consent.ask(folder, &worker, file, patience, &context).await,
                None => Ok(Asked::NotAllowed),
            };
            match asked.map_err(worded)? {
                Asked::Allowed => {}
                Asked::NotAllowed => return Err(report::error(&error, limit)),
                Asked::Pending(question) => return Ok(question.into()),
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.experimental = Some([(CODEX_SANDBOX_STATE.to_owned(), Default::default())].into());
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("delegate", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = self.tools.iter().filter(|tool| self.is_on(tool.as_ref()));
        Ok(ListToolsResult::with_all_items(offered.map(|tool| tool.definition()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name() == request.name && self.is_on(tool.as_ref()));
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params("unknown tool; tools/list names those that are on", None))?;
        let cancellation = context.ct.clone();
        let reply = cancellation.run_until_cancelled(self.reply(tool.as_ref(), request, context)).await;
        let reply = reply.unwrap_or_else(|| Err("failed (cancelled): The host cancelled this call.".to_owned()));
        Ok(reply.unwrap_or_else(|text| CallToolResult::error(vec![ContentBlock::text(text)]).into()))
    }
}
