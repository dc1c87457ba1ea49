"""Panels for other programs: HTTP routes and MCP tools, all views of one `Service`."""
