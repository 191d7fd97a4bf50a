//! The agents' door: MCP over Streamable HTTP, on the official SDK.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::any;
use base64::prelude::{BASE64_STANDARD, Engine};
use rig::{AgentId, Rig};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use trust::{PlainText, Tier, Tool, guide};

use crate::Shared;
use crate::body::{self, Allowance};
use crate::guard::bearer;
use crate::problem::Problem;

/// The same for every agent: it is the call that is judged.
static TOOLS: LazyLock<Vec<rmcp::model::Tool>> =
    LazyLock::new(|| Tool::ALL.iter().copied().map(describe).collect());
static INSTRUCTIONS: LazyLock<String> = LazyLock::new(guide::instructions);

pub(crate) fn routes(app: &Shared) -> Router<Shared> {
    app.rig.fit_twin(Arc::new(twin::Understudy));
    // An agent is its key, never a session. Host and Origin are checked for every route, before this.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(Allowance::USUAL.bytes)
        .disable_allowed_hosts();
    let (rig, handler) = (app.rig.clone(), Handler(app.rig.clone()));
    let service = Arc::new(StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    ));
    let serve = async move |mut request: Request| {
        let Some(agent) = bearer(request.headers()).and_then(|key| rig.agent_with_key(key)) else {
            let message = "This needs an agent's key, sent as \"Authorization: Bearer KEY\". The owner makes one under Settings → Agents; a revoked key no longer works.";
            return Err(Problem::new(StatusCode::UNAUTHORIZED, message));
        };
        request.extensions_mut().insert(agent);
        let (parts, body) = request.into_parts();
        let request = Request::from_parts(parts, Body::from(body::read(body, Allowance::USUAL).await?));
        Ok(service.handle(request).await.map(Body::new))
    };
    Router::new().route("/mcp", any(serve))
}

#[derive(Clone)]
struct Handler(Arc<Rig>);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("nightwarden", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS.as_str())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let agent = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<AgentId>());
        let agent =
            agent.ok_or_else(|| ErrorData::internal_error("The call lost its key on the way in.", None))?;
        let tool = Tool::from_str(&call.name).map_err(|_| {
            let name = PlainText::capped(&call.name, 60);
            ErrorData::invalid_params(
                format!("This rig has no tool named \"{}\".", name.as_deref().unwrap_or_default()),
                None,
            )
        })?;
        let answer = self.0.call(agent, tool, call.arguments.unwrap_or_default().into()).await;
        // Beside structured content, some clients drop the picture.
        if let Some(jpeg) = answer.jpeg {
            let picture = ContentBlock::image(BASE64_STANDARD.encode(jpeg), "image/jpeg");
            return Ok(
                CallToolResult::success(vec![ContentBlock::text(answer.body.to_string()), picture]).into()
            );
        }
        let wrap =
            if answer.is_refusal { CallToolResult::structured_error } else { CallToolResult::structured };
        Ok(wrap(answer.body).into())
    }
}

fn describe(tool: Tool) -> rmcp::model::Tool {
    let declared = tool.declaration();
    let hints = ToolAnnotations::new()
        .read_only(declared.tier == Tier::Observe)
        .destructive(declared.tier == Tier::Motion)
        .open_world(false);
    rmcp::model::Tool::new(tool.name(), declared.description, tool.input_schema()).with_annotations(hints)
}
