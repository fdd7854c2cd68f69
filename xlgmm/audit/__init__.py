"""Check a workbook that runs EM: lift its formulas to a program, and test that program."""
