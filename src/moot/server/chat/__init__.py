"""A panel as a model behind OpenAI's Chat Completions API."""
