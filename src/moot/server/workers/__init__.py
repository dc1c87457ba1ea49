"""Runs carried out by other processes, through a queue in PostgreSQL."""
