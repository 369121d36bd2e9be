"""Files and downloads, turned into one aligned, read-only Study."""
