"""What people decide with their own hands: sign-offs, and decisions that come back in a file."""
