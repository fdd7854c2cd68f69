"""Stage 5: find the smallest change that mends a fault, and put it into words."""
