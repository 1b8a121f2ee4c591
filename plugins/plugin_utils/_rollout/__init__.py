"""A rolling upgrade: what changes on each host, in which order, and what happens after a failure."""
