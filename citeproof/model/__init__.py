"""The types of a review: its states, findings and flags, and the result of each tool. It imports nothing above it."""
