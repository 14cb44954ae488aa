"""`Library`, with the arguments that it takes and the results that it gives.

The server imports this package at every start, so what only a call needs is imported by that call.
"""
