"""Each function yields the blocks of one section, or none if the run has nothing for it."""
