"""Whether a run holds this host, or held it when it died."""

import os
from typing import Any

from ..lease import PATH


def collect(module: Any) -> bool:
    return os.path.exists(PATH) and os.path.getsize(PATH) > 0
