"""Moot's data and arithmetic. Nothing here has a side effect."""
