"""Compiled kernels, each written once, and only where a library was measured to be too slow."""
