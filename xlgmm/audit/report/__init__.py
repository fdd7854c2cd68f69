"""A report for people: in words, and marked on a copy of the workbook."""
