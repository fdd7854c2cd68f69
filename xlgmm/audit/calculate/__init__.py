"""Stage 1: the workbook as values, and as a graph that can be calculated again."""
