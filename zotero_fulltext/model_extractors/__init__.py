"""Extractors that have a model read a paper. They run only when asked to, and their text is marked."""
