"""An example plug-in for Moot."""
