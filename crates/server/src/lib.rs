//! MCP, the owner API, sign-in and the web app.
