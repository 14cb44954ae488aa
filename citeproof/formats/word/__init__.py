"""The Word document that a manuscript starts from.

`open_points`, `methods`, `results`, `tables` and `figures` turn the `material` into `pieces`. Only `writer` and
`layout` know Word, and load python-docx.
"""
