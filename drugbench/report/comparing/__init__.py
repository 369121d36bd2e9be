"""From runs to a ranking, pairwise tests and a verdict."""
