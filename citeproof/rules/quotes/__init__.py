"""Decide whether a quote stands in a text, and which numbers it states."""
