"""What is observed, and the mixtures that describe it."""
