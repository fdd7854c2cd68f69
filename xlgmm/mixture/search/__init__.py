"""Finding the best optimum, of the best size and shape."""
