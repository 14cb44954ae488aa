"""Check the numbers of one extracted result: their limits, their statuses, what follows from them, their sums."""
