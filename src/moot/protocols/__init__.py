"""The built-in protocols, and everything that one from another package needs."""
