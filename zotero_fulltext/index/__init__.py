"""The full-text index: its tokens, its tables, and the generations in which it is published."""
