"""Reads container-executor.cfg as the native executor does, and edits one key while every other byte stays."""

import re
from typing import Iterator, NamedTuple

from .files import contents, unreadable

MOST_LINES = 100000


class _Line(NamedTuple):
    number: int
    section: str
    key: "str | None"
    """None for a section's heading."""
    value: str


class ExecutorCfg:
    """Names are `KEY` above the first section, and `SECTION/KEY` below. The first line with a value counts."""

    def __init__(self, path: str, data: "bytes | None") -> None:
        self.path = path
        self._lines = (data or b"").decode(errors="surrogateescape").split("\n")
        if self._lines[-1]:
            self._lines.append("")
        self.data = data or b""
        if b"\r" in self.data or b"\0" in self.data or self.data.startswith(b"\xef\xbb\xbf"):
            raise unreadable(path, "has Windows line ends, a byte-order mark or UTF-16, which the executor misreads")
        if len(self._lines) > MOST_LINES:
            raise unreadable(path, f"has more than {MOST_LINES} lines")
        self._entries = list(self._parse())

    @classmethod
    def read(cls, path: str) -> "ExecutorCfg":
        return cls(path, contents(path))

    def _parse(self) -> Iterator[_Line]:
        section = ""
        for number, line in enumerate(self._lines):
            text = line.partition("#")[0]
            key, equals, value = text.partition("=")
            if text.startswith("[") and text.endswith("]"):
                section = text[1:-1]
                yield _Line(number, section, None, "")
            elif equals:
                yield _Line(number, section, key.strip(), value.strip())
            elif text.strip():
                raise unreadable(self.path, f"has neither a [section] nor key=value on line {number + 1}")

    def _find(self, name: str) -> "_Line | None":
        section, _, key = name.rpartition("/")
        lines = [line for line in self._entries if (line.section, line.key) == (section, key) and line.value]
        return lines[0] if lines else None

    def get(self, name: str) -> "str | None":
        found = self._find(name)
        return found.value if found else None

    def put(self, name: str, value: "str | None") -> None:
        """Set a key. None removes it, and its section if nothing else is left there."""
        section, _, key = name.rpartition("/")
        found, members = self._find(name), [line for line in self._entries if line.section == section]
        if value is None:
            gone = [] if not found else members if section and len(members) == 2 else [found]
            for line in reversed(gone):
                del self._lines[line.number]
        elif found:
            old = self._lines[found.number]
            self._lines[found.number] = re.sub(r"(=\s*)[^#]*[^#\s]", lambda m: m.group(1) + value, old, count=1)
        elif not section:
            self._lines.insert(members[-1].number + 1 if members else 0, f"{key}={value}")
        elif members:
            self._lines.insert(members[-1].number + 1, f"  {key}={value}")
        else:
            self._lines[-1:-1] = [f"[{section}]", f"  {key}={value}"]
        self.data = "\n".join(self._lines).encode(errors="surrogateescape")
        self._entries = list(self._parse())
