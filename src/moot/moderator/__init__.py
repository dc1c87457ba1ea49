"""Monitors turn a transcript into signals."""
