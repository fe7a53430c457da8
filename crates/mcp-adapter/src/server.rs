//! Lists the tools and routes calls to them.

use std::sync::Arc;
use std::time::Instant;

use delegate_core::display::shell_word;
use delegate_core::{Error, Hint, Settings, apart, report};
use delegate_kit::tool::description;
use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::call::{CODEX_SANDBOX_STATE, Call};
use crate::consent::{Asked, Consent, can_ask};
use crate::tool::Tool;
use crate::{Setup, agent, basic, board, memory};

/// While Codex defers a server's tools, its model sees only the first 250 characters of the first line.
const INSTRUCTIONS: &str = "If one grep or count would answer, run it. If you would search and then read, or read over \
10 KB, call `delegate` once with the folder or paths: a cheap model explores and returns verified quotes and the code \
to edit from.\nNo plan or status first, and no reopening of what it shows. Keep consequential judgement, secrets and \
actions for yourself.";

const INSTRUCTIONS_WITHOUT_A_MODEL: &str = "If one grep would not find where over 10 KB of code, documents or logs \
answer a question, call `delegate` with the paths and `search` phrases: you get the best passages with path:line. No \
model reads them: only words are matched.\nOne call is enough: no plan or status first, no re-reading of quotes.";

const MCP_APPS: &str = "io.modelcontextprotocol/ui";

const TOOLSETS: [(&str, &[Tool]); 3] = [("agent", agent::TOOLS), ("memory", memory::TOOLS), ("board", board::TOOLS)];

/// An MCP server. Clones share their setup.
#[derive(Clone)]
pub struct Server {
    setup: Arc<dyn Setup>,
    consent: Arc<Consent>,
}

impl Server {
    /// A server that has not begun to serve.
    pub fn new(setup: impl Setup + 'static) -> Self {
        Self { setup: Arc::new(setup), consent: Arc::default() }
    }

    fn is_on(&self, toolset: &str) -> bool {
        self.setup.toolsets().iter().any(|name| name == toolset)
    }

    /// The basic tools come first, so that finding one of them does not read the settings.
    fn offered(&self) -> impl Iterator<Item = &'static Tool> {
        let toolsets = TOOLSETS.into_iter().filter(|(name, _)| self.is_on(name));
        basic::TOOLS.iter().chain(toolsets.flat_map(|(_, tools)| tools))
    }

    /// An error is the text of a refusal or a failure.
    async fn reply(
        &self,
        tool: &Tool,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, String> {
        let received = Instant::now();
        let worded = |error: Error| report::error(&error, Settings::default().text_bytes());
        // Only `delegate` asks the person to allow a folder, and it is called again after a yes.
        let is_delegate = tool.name == basic::DELEGATE;
        let settings_file = (is_delegate && can_ask(&context)).then(|| self.setup.settings_file());
        if let Some(file) = settings_file {
            self.consent.take_answer(&request, file).await.map_err(worded)?;
        }
        loop {
            let delegate = self.setup.delegate().await.map_err(worded)?;
            let arguments = if settings_file.is_some() { request.arguments.clone() } else { request.arguments.take() };
            let (setup, worker) = (self.setup.clone(), delegate.profile().name.clone());
            let call =
                Call { delegate, setup, arguments: arguments.unwrap_or_default(), context: context.clone(), received };
            let (limit, patience, paths) = (call.reply_bytes(), call.time_limit(), call.delegate.paths().cloned());
            // The pipeline never blocks. Any other tool may, so it is kept apart from the server's thread.
            let called = (tool.call)(call);
            let mut error = match if is_delegate { called.await } else { apart(called).await } {
                Ok(text) => return Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into()),
                Err(error) => error,
            };
            let mut asked = Ok(Asked::NotAllowed);
            if let Some(Hint::AllowFolder { folder, is_worth_asking }) = error.hint.as_deref() {
                if let Some(paths) = paths {
                    let command = paths.settings_command(&format!("roots add {}", shell_word(folder)));
                    error.action = format!("Do the work yourself, or ask the user to run: {command}");
                }
                if let Some(file) = settings_file.filter(|_| *is_worth_asking) {
                    asked = self.consent.ask(folder, &worker, file, patience, &context).await;
                }
            }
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
        if self.is_on("board") {
            capabilities.resources = Some(Default::default());
            capabilities.extensions = Some([(MCP_APPS.to_owned(), Default::default())].into());
        }
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("delegate", env!("CARGO_PKG_VERSION")))
            .with_instructions(if self.setup.has_model() { INSTRUCTIONS } else { INSTRUCTIONS_WITHOUT_A_MODEL })
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        let mut definitions = Vec::new();
        for tool in self.offered() {
            let mut definition = tool.definition();
            match tool.name {
                basic::DELEGATE if !self.setup.has_model() => definition.description = Some(description(false).into()),
                board::READ => definition = definition.with_meta(board::link_to_app()),
                _ => {}
            }
            definitions.push(definition);
        }
        Ok(ListToolsResult::with_all_items(definitions))
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        Ok(ListResourcesResult::with_all_items(Vec::from_iter(self.is_on("board").then(board::app))))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let unknown = || ErrorData::resource_not_found("unknown resource", None);
        if !self.is_on("board") {
            return Err(unknown());
        }
        let delegate = self.setup.delegate().await;
        let read = async move { board::read_resource(&request.uri, delegate.as_deref().map_err(Clone::clone)) };
        let contents = apart(read).await.ok_or_else(unknown)?;
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.offered().find(|tool| tool.name == request.name);
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params("unknown tool; tools/list names those that are on", None))?;
        let cancellation = context.ct.clone();
        let reply = cancellation.run_until_cancelled(self.reply(tool, request, context)).await;
        let reply = reply.unwrap_or_else(|| Err("failed (cancelled): The host cancelled this call.".to_owned()));
        Ok(reply.unwrap_or_else(|text| CallToolResult::error(vec![ContentBlock::text(text)]).into()))
    }
}
