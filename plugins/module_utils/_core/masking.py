"""Compares and shows files that hold secrets, without the secrets."""

import difflib
import hashlib
import hmac
import re
from typing import Iterable

from .commands import without_credentials
from .report import Change

HIDDEN = "********"
FINGERPRINT = "fingerprint-"
SHOWN_LINES = 20
SENSITIVE = re.compile(r"secret|pass|pwd|\bpin\b|token|key|credential", re.IGNORECASE)
PLAIN_VALUE = re.compile(r"\s*(true|false|\d{1,5}(\.\d{1,4})?[a-z]{0,2})", re.IGNORECASE)


def fingerprint(key: str, text: str) -> str:
    """Stands for `text` in a survey. Each run has a `key` of its own, so a log of it gives nothing to guess against."""
    return FINGERPRINT + hmac.new(key.encode(), text.encode(errors="replace"), hashlib.sha256).hexdigest()[:32]


def file_fingerprint(key: str, text: str, secret_patterns: Iterable[str]) -> str:
    """The same whether a secret that the patterns find is in the text, or only its fingerprint."""

    def replacement(found: "re.Match[str]") -> str:
        return found.group() if found.group().startswith(FINGERPRINT) else fingerprint(key, found.group())

    for pattern in secret_patterns:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return fingerprint(key, text)


def _masked(line: str, private: bool) -> str:
    """Of a private file, only the names of settings are shown, and values that are flags, small numbers or sizes."""
    if not private:
        return without_credentials(line) if "://" in line else line
    setting = re.fullmatch(r"([a-z_][\w.-]{0,100} ?=)(.*)", line)
    if not setting:
        return HIDDEN
    name, value = setting.groups()
    return line if PLAIN_VALUE.fullmatch(value) and not SENSITIVE.search(name) else name + HIDDEN


def file_diff(path: str, before: str, after: str, private: bool = False) -> "dict[str, str]":
    """As Ansible's `--diff` takes it."""
    old = before.splitlines()
    unchanged = set(old)

    def new_line(line: str) -> str:
        shown = _masked(line, private)
        return f"{shown} (changed)" if shown != line and old and line not in unchanged else shown

    return {
        "before_header": path,
        "after_header": path,
        "before": "".join(f"{_masked(line, private)}\n" for line in old),
        "after": "".join(f"{new_line(line)}\n" for line in after.splitlines()),
    }


def file_change(path: str, before: "str | None", after: str, private: bool = False) -> Change:
    """For a file that exists, the lines that go and those that come."""
    if before is None:
        return Change(path, None, "written")
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:]

    def side(sign: str) -> str:
        found = [_masked(line[1:], private)[:300] for line in lines if line.startswith(sign)]
        more = [f"(and {len(found) - SHOWN_LINES} more lines)"] if len(found) > SHOWN_LINES else []
        return "".join(f"{line}\n" for line in found[:SHOWN_LINES] + more)

    return Change(path, side("-"), side("+"))
