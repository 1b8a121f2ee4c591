"""One planner per role: see `planning.py`."""
