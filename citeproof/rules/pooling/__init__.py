"""The statistics of a meta-analysis.

`groups` and `effects` are plain Python. The other modules load numpy and SciPy, which would slow the server's start, so
they are imported only when something is pooled.
"""
