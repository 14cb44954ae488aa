"""Find what each sentence of a draft cites, and which paper of the library that is."""
