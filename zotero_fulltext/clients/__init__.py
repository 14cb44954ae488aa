"""Register the two servers with MCP clients."""
