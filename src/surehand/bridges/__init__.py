"""Tools from elsewhere: MCP servers, OpenAPI specs and other frameworks."""
