"""Reads apt's sources and indexes."""

import re
from typing import Iterator, Sequence

from .names import must_match, of_driver

_BRANCH = re.compile(r"-(\d{3})(?=-|$)")


def stanzas(text: str) -> Iterator["dict[str, str]"]:
    """Paragraphs of `Name: value` lines. Only a value's first line is read."""
    for paragraph in text.split("\n\n"):
        if paragraph.strip():
            yield dict(re.findall(r"^([\w-]+):[ \t]*(.*)$", paragraph, re.M))


def with_components(text: str, deb822: bool, suites: Sequence[str], components: Sequence[str]) -> str:
    """A sources file in which each entry for `main` of one of `suites` also has `components`.

    Copying the host's own entries keeps its mirror, its keys and its credentials.
    """

    def widen(entry: str, pattern: str) -> str:
        def add(line: "re.Match[str]") -> str:
            return " ".join([line.group().rstrip(), *(name for name in components if name not in line.group().split())])

        return re.sub(pattern, add, entry, flags=re.M | re.I) if set(entry.split()) & set(suites) else entry

    if deb822:
        return "\n\n".join(widen(entry, r"^Components:.*\bmain\b.*$") for entry in text.split("\n\n"))
    return "\n".join(widen(line.partition("#")[0], r"^\s*deb\s.*\smain\b.*$") for line in text.split("\n"))


def wanted_in(index: str) -> Iterator["dict[str, str]"]:
    """The driver's and the kernel headers' entries in a Packages file."""
    for found in re.finditer(r"^Package: (?:linux-headers-|\S*nv|\S*cuda).*(?:\n.+)*", index, re.M):
        entry = next(stanzas(found.group()))
        if entry["Package"].startswith("linux-headers-") or of_driver(entry["Package"], entry["Version"]):
            yield entry


def successor(entry: "dict[str, str]") -> "str | None":
    """The branch that a transitional package really installs. That is how Ubuntu retires a branch."""
    own = _BRANCH.search(entry["Package"])
    if not own or not must_match(entry["Package"], entry["Version"]):
        return None
    needed = [item.split()[0] for item in entry.get("Depends", "").split(",") if item.strip() and "|" not in item]
    branches = {found.group(1) for found in map(_BRANCH.search, needed) if found and "nvidia" in found.string}
    return max(branches) if branches and own.group(1) not in branches else None
