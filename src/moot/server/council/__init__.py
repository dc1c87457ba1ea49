"""The routes of llm-council, so that its web client works against Moot."""
