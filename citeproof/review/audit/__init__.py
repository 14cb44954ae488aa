"""Look at a review as a whole: its status, history, verification, exports and report."""
