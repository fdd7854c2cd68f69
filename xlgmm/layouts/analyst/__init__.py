"""The analyst workbook, a file for each sheet. A template is the same workbook with no data."""
