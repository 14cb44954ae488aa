"""The converted text: how it is stored, how it was made, its quality, chunks and outline."""
