"""Masks the caller's secrets in a run's events, results and log."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

MASK = "********"
_SECRET_NAME = re.compile(
    r"(^|_)(pass|passwd|password|passphrase|secret|token|(secret|access|private|api)_key)s?$", re.IGNORECASE
)
_UNMASKED_FIELDS = frozenset({"kind", "host", "hosts", "status", "code", "action", "facts"})
"""Machine-readable fields. Masking would corrupt a name, version or status that happens to equal a password."""


def is_secret(name: object) -> bool:
    """Such as `ansible_password` or `spark_secret`."""
    return bool(_SECRET_NAME.search(str(name)))


def find(value: Any, secret: bool = False) -> Iterator[str]:
    """Every string under a key that `is_secret` accepts."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from find(item, secret or is_secret(key))
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from find(item, secret)
    elif secret and isinstance(value, str):
        yield value


class Mask:
    """Hides secrets, as typed and as Ansible's output escapes them."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._forms: list[str] = []
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        lines = {line.strip() for secret in secrets for line in secret.splitlines()}
        forms = {
            form
            for line in lines
            for form in (line, json.dumps(line)[1:-1], json.dumps(line, ensure_ascii=False)[1:-1])
            if form
        }
        self._forms = sorted({*forms, *self._forms}, key=len, reverse=True)

    def text(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, MASK)
        return text

    def data(self, value: Any) -> Any:
        if isinstance(value, dict) and self._forms:
            return {key: item if key in _UNMASKED_FIELDS else self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value
