"""Parallel Java 2 on a node: its builds, its Launcher and the jobs that prove it."""
