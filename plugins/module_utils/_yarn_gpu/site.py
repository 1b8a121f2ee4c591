"""Reads Hadoop's XML configuration as Hadoop does, and edits one property while every other byte stays."""

import re
from xml.sax.saxutils import escape

from .definitions import EMPTY, Definition, Reader
from .files import contents, unreadable

LONGEST_VALUE = 1 << 16
_REFERENCE = re.compile(r"\$\{([^}$\s]+)\}")


def items(value: "str | None") -> "list[str]":
    """The members of a comma-separated value."""
    return [item.strip() for item in (value or "").split(",") if item.strip()]


class Site:
    """One configuration file. `data` is its text with the edits so far."""

    def __init__(self, path: str, data: "bytes | None") -> None:
        self.path = path
        self._load(EMPTY if data is None else data)

    @classmethod
    def read(cls, path: str) -> "Site":
        return cls(path, contents(path))

    def _load(self, data: bytes) -> None:
        reader = Reader(self.path, data)
        self.data, self._root = data, reader.root
        self._in_force: dict[str, Definition] = {}
        for name, found in reader.definitions:
            if name not in self._in_force or not self._in_force[name].final:
                self._in_force[name] = found

    def get(self, name: str) -> "str | None":
        """The value in force, as it is written: the first that is final, else the last."""
        return (self._in_force[name].value or None) if name in self._in_force else None

    def value(self, name: str, default: str = "") -> str:
        """The value in force, trimmed and with references to this file's other properties expanded."""
        text = self.get(name) or default
        for _ in range(8):
            pieces = _REFERENCE.split(text)
            pieces[1::2] = [self.get(other) or "${" + other + "}" for other in pieces[1::2]]
            if sum(map(len, pieces)) > LONGEST_VALUE:
                raise unreadable(self.path, f"gives {name} a value of more than {LONGEST_VALUE} characters")
            text = "".join(pieces)
        return text.strip()

    def put(self, name: str, value: "str | None") -> None:
        """Set a property. None removes the definition in force, so that an earlier one counts again."""
        found = self._in_force.get(name)
        if value is None:
            if found and found.element:
                self._remove(found.element)
        elif found and found.value_element:
            self._replace(found.value_element, _element("value", value))
        elif found and found.final:
            raise unreadable(self.path, f"has a final {name} that cannot be edited there; it must be {value}")
        else:
            self._append(name, value)

    def _replace(self, span: slice, text: bytes) -> None:
        self._load(self.data[: span.start] + text + self.data[span.stop :])

    def _remove(self, element: slice) -> None:
        indent = element.start - len(self.data[: element.start].rstrip(b" \t"))
        rest = re.match(rb"(\r?\n)?", self.data[element.stop : element.stop + 2])
        self._replace(slice(element.start - indent, element.stop + (rest.end() if rest else 0)), b"")

    def _append(self, name: str, value: str) -> None:
        newline = b"\r\n" if b"\r\n" in self.data else b"\n"
        lines = [
            b"  <property>",
            b"    " + _element("name", name),
            b"    " + _element("value", value),
            b"  </property>",
        ]
        block, root = b"".join(line + newline for line in lines), self.data[self._root]
        if root.endswith(b"/>"):
            tag = re.split(rb"[\s/]", root[1:], maxsplit=1)[0]
            self._replace(self._root, root[:-2] + b">" + newline + block + b"</" + tag + b">")
        else:
            at = self._root.start + len(root[: root.rindex(b"<")].rstrip(b" \t"))
            self._replace(slice(at, at), block)


def _element(tag: str, text: str) -> bytes:
    """In ASCII, which suits a file of any declared encoding."""
    return "<{0}>{1}</{0}>".format(tag, escape(text, {"\r": "&#13;"})).encode("ascii", "xmlcharrefreplace")
