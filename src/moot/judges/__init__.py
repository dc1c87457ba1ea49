"""Judges read one statement into a typed reading."""
