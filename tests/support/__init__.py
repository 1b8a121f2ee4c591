"""Helpers that the unit, integration and scenario tests share. docs/testing.md lists them."""

import os
from pathlib import Path

os.environ["GPUFLEET_LAB_HOSTS"] = str(Path(__file__).with_name("vendors.hosts"))
