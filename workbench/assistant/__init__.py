"""Tingchao as tools for a team's own AI assistant, by the Model Context Protocol (MCP)."""
