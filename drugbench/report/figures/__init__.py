"""Each function draws one kind of figure from tables."""
