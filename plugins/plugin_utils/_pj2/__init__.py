"""Parallel Java 2: which build a host needs, and its place in the cluster."""
