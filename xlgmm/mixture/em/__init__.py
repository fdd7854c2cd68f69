"""The EM step, and running it to an optimum."""
