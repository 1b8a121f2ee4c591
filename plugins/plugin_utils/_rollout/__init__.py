"""A rolling upgrade: what moves on each host, and whose turn it is."""
