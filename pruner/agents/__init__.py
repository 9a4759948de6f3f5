"""Inside coding agents: hooks, the MCP server and their installation."""
