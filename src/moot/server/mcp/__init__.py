"""Panels as tools for an MCP client."""
