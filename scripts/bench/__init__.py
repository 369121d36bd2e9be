"""The benchmark: drugbench's speed and memory, each figure beside its target. See `python -m scripts.bench --help`."""
