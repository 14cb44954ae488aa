"""Repair the characters that a PDF's fonts report wrongly, or not at all."""
