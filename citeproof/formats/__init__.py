"""What a review is written out as."""
