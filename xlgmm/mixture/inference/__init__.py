"""What follows from a fit: cutoffs, intervals, tests and doubts."""
