"""A checked draft as its author gets it back: a page with each number marked, or a Word copy with comments."""
