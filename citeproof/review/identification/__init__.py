"""Identify the records: log searches, import their exports and remove duplicates."""
