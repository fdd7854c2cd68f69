"""A fit as a workbook of formulas."""
