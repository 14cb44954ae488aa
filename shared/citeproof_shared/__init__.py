"""What both CiteProof servers need."""

__version__ = "0.1.0"
