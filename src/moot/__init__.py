"""Put a question to a panel of language models and get a verdict you can audit."""
