"""Pool the evidence rows, and grade the certainty of the result."""
