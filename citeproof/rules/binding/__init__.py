"""Decide what each entered number is printed as: in which role, for which arm, and in which row and column."""
