"""Digests and seeds. Both derive from content and names, so neither depends on order, process or machine."""

import hashlib

import numpy as np


def digest(*parts: object) -> str:
    """A fingerprint of arrays, and of anything whose `repr` states its value."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            hasher.update(repr(part).encode() + b"\0")
    return hasher.hexdigest()[:32]


def derive_seed(*names: object) -> int:
    return int(digest(*names)[:8], 16) >> 1


def generator(*names: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(*names))
