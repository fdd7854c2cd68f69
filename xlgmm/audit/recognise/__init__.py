"""Stage 2: find the data, the start and the steps, by the values that cells hold."""
