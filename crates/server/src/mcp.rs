//! The agents' door: MCP over Streamable HTTP, on the official SDK.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Extension, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use reach::{Origin, oauth, skill};
use rig::{AgentId, Rig};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, Prompt, PromptMessage, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, Role, ServerCapabilities,
    ServerConfig, ToolAnnotations,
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

/// Some clients drop a server's instructions, so the person can attach the guide or send it as a prompt.
const GUIDE_NAME: &str = "operator_guide";
const GUIDE_URI: &str = "nightwarden://operator-guide";
const GUIDE_DESCRIPTION: &str = "The rules for operating this rig.";
const MARKDOWN: &str = "text/markdown";

pub(crate) fn routes(app: &Shared) -> Router<Shared> {
    // An agent is its key, never a session. Host and Origin are checked for every route, before this.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(Allowance::USUAL.bytes)
        .disable_allowed_hosts();
    let (app, handler) = (app.clone(), Handler(app.rig.clone()));
    let service = Arc::new(StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    ));
    let serve = async move |Extension(origin): Extension<Origin>, mut request: Request| {
        let secret = bearer(request.headers());
        let holder = |secret| {
            app.rig.agent_with_key(secret).or_else(|| app.connectors.agent_with_token(secret, &origin))
        };
        let Some(agent) = secret.and_then(holder) else {
            return Ok::<_, Problem>(challenge(&origin, secret.is_some()));
        };
        request.extensions_mut().insert(agent);
        let (parts, body) = request.into_parts();
        let request = Request::from_parts(parts, Body::from(body::read(body, Allowance::USUAL).await?));
        Ok(service.handle(request).await.map(Body::new))
    };
    Router::new().route("/mcp", any(serve))
}

fn challenge(origin: &Origin, was_refused: bool) -> Response {
    let message = "This needs an agent's key, sent as \"Authorization: Bearer KEY\". The owner makes one under Settings → Agents; a revoked key no longer works.";
    let way_in = oauth::is_offered_at(origin)
        .then(|| [(header::WWW_AUTHENTICATE, oauth::challenge(origin, was_refused))]);
    (way_in, Problem::new(StatusCode::UNAUTHORIZED, message)).into_response()
}

#[derive(Clone)]
struct Handler(Arc<Rig>);

impl ServerHandler for Handler {
    #[expect(deprecated, reason = "logging is part of the 2025 revisions")]
    fn get_info(&self) -> ServerConfig {
        let offered = ServerCapabilities::builder().enable_logging().enable_completions();
        ServerConfig::new(offered.enable_prompts().enable_resources().enable_tools().build())
            .with_server_info(Implementation::new("nightwarden", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS.as_str())
    }

    /// The rig sends clients no log messages, so it keeps to any level.
    #[expect(deprecated, reason = "logging is part of the 2025 revisions")]
    async fn set_level(
        &self,
        _: rmcp::model::SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(vec![Prompt::new(GUIDE_NAME, Some(GUIDE_DESCRIPTION), None)]))
    }

    async fn get_prompt(
        &self,
        asked: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        if asked.name != GUIDE_NAME {
            return Err(ErrorData::invalid_params(format!("This rig's only prompt is {GUIDE_NAME}."), None));
        }
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, skill::body())]).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let guide = Resource::new(GUIDE_URI, GUIDE_NAME).with_description(GUIDE_DESCRIPTION);
        Ok(ListResourcesResult::with_all_items(vec![guide.with_mime_type(MARKDOWN)]))
    }

    async fn read_resource(
        &self,
        asked: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if asked.uri != GUIDE_URI {
            let message = format!("This rig's only resource is {GUIDE_URI}.");
            return Err(ErrorData::resource_not_found(message, Some(serde_json::json!({"uri": asked.uri}))));
        }
        Ok(ReadResourceResult::new(vec![
            ResourceContents::text(skill::body(), GUIDE_URI).with_mime_type(MARKDOWN),
        ])
        .into())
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
