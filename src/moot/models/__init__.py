"""Language models: providers and the embedded runtime."""
