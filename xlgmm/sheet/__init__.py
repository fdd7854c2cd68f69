"""A workbook as plain data, with its reader, calculator and writer. Knows no statistics."""
