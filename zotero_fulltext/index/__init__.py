"""Tokens, generations, search and passages."""
