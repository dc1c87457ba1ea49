"""Readers for the files that people give Moot."""
