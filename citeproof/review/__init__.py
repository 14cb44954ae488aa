"""The operations on a review, a module for each stage."""
