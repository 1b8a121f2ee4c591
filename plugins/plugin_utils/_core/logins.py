"""Keeps the logins and queries of the inventory's URLs out of plans, results and output.

Settings hold a placeholder for each, which names its variable. Only a module's arguments get the real text back,
together with the option `masked`, which is `no_log`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from ...module_utils._core.report import Problem, Refusal

PLACEHOLDER = re.compile(r"hidden-(\d+)-of-([a-z][a-z0-9_]*)-")
_URL = re.compile(r"\s*((?:https?|ftp|socks\w+)://)(.*?)\s*", re.DOTALL | re.IGNORECASE)


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _split_login(name: str, rest: str) -> tuple[str, str]:
    """What follows `://`, as its login and the remainder. People seldom encode the / @ # or ? of a password."""
    authority = re.split(r"[/?#]", rest)[0]
    login, _, remainder = rest.rpartition("@")
    if len(login) < len(authority) or re.fullmatch(r"[^:@\[]+:[^@]*[^\d@][^@]*|[^:@]+:", authority):
        return login, remainder
    if re.fullmatch(r"[\w-]+(\.[\w-]+)+", authority):  # A host's name, so the @ is in the path.
        return "", rest
    cause = f"{name} has an @ after a /, ? or #, so it is not clear where its login ends."
    remedy = "In a login, write / as %2F, ? as %3F and # as %23. In a path, write @ as %40."
    raise Refusal(Problem("inventory_url", cause, remedy))


def hide(name: str, value: Any) -> tuple[Any, list[str]]:
    """A variable's value with placeholders in its URLs, and the texts that they stand for."""
    hidden: list[str] = []

    def placeholder(text: str) -> str:
        if PLACEHOLDER.fullmatch(text):
            return text
        hidden.append(text)
        return f"hidden-{len(hidden) - 1}-of-{name}-"

    def in_url(text: str) -> str:
        if not (url := _URL.fullmatch(text)) or not re.search(r"[@?]", text):
            return text
        login, remainder = _split_login(name, url[2])
        place, _, query = remainder.partition("?")
        start = placeholder(quote(login, safe="%:")) + "@" if login else ""
        return url[1] + start + place + ("?" + placeholder(query) if query else "")

    if name.endswith("_proxy") and "@" in str(value) and "://" not in str(value):  # A proxy needs no scheme.
        value = f"http://{str(value).strip()}"
    return map_texts(value, in_url), hidden


def reveal(value: Any, variable: Callable[[str], Any]) -> tuple[Any, list[str]]:
    """`value` with its placeholders filled in from the host's variables, and what a module must then mask."""
    masked = []

    def real(found: re.Match[str]) -> str:
        text = hide(found[2], variable(found[2]))[1][int(found[1])]
        masked.extend([f"{text}@", f"?{text}"])  # In context, since a short one may be part of any other word.
        return text

    return map_texts(value, lambda text: PLACEHOLDER.sub(real, text) if "hidden-" in text else text), masked
