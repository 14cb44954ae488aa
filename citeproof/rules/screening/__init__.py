"""Rank records by how likely they are to be included, and test whether few includes are left.

Both modules take a second to load scikit-learn and SciPy, so they are imported only when they are needed.
"""
