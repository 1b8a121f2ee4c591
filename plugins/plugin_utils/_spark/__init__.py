"""Spark standalone: what is installed, and how it is configured."""
