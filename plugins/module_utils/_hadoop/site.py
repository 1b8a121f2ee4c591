"""Reads Hadoop's XML configuration as Hadoop does, and edits one property while every other byte stays."""

import os
import re
from pathlib import Path
from typing import Mapping, NamedTuple
from xml.parsers import expat
from xml.sax.saxutils import escape

from .._report import Problem, Refusal

LARGEST = 16 << 20
MOST_INCLUDES = 64
MOST_ELEMENTS = 200000
LONGEST_VALUE = 1 << 16
EMPTY = b'<?xml version="1.0" encoding="UTF-8"?>\n<configuration>\n</configuration>\n'

_INCLUDE = "http://www.w3.org/2001/XInclude include"
_TAG = re.compile(rb"""<[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*>""")
_REFERENCE = re.compile(r"\$\{([^}$\s]+)\}")
_LONGEST_NAMESPACE = 256


def unreadable(path: str, why: str) -> Refusal:
    return Refusal(Problem("hadoop_file", f"{path} {why}.", "Correct it and run again. Nothing was changed."))


def contents(path: str) -> "bytes | None":
    """None for a file that is not there."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path) or os.path.getsize(path) > LARGEST:
        raise unreadable(path, f"is not a file of at most {LARGEST >> 20} MiB")
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise unreadable(path, f"cannot be read: {error.strerror}") from error


def items(value: "str | None") -> "list[str]":
    """The members of a comma-separated value."""
    return [item.strip() for item in (value or "").split(",") if item.strip()]


class _Definition(NamedTuple):
    value: str
    final: bool
    element: "slice | None"
    """Where the property stands in the file. None if it cannot be edited there, as when it is included."""
    value_element: "slice | None"


class _Spent:
    """What a file and its includes have cost so far. The limits are on them together."""

    includes = size = elements = 0


class _Reader:
    """Collects one file's definitions, in order."""

    def __init__(self, path: str, data: bytes, spent: _Spent) -> None:
        self.definitions: list[tuple[str, _Definition]] = []
        self.root = slice(0, 0)
        self._path, self._data, self._spent = path, data, spent
        self._open: list[tuple[str, int]] = []
        self._fields: dict[str, str] = {}
        self._value_element: slice | None = None
        self._text: list[str] = []
        self._parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = self._entity
        parser.AttlistDeclHandler, parser.StartNamespaceDeclHandler = self._attribute_list, self._namespace
        spent.size += len(data)
        if spent.size > LARGEST:
            raise unreadable(path, f"brings the configuration, with its includes, to over {LARGEST >> 20} MiB")
        if b"\0" in data:
            raise unreadable(path, "is not UTF-8 text")
        try:
            parser.Parse(data, True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise unreadable(path, f"is not well-formed XML: {error}") from error

    def _entity(self, name: str, *_: object) -> None:
        raise unreadable(self._path, f"declares the entity {name}, and entities cannot be edited safely")

    def _attribute_list(self, element: str, *_: object) -> None:
        raise unreadable(self._path, f"declares attributes for every <{element}>, which cannot be edited safely")

    def _namespace(self, _: "str | None", name: "str | None") -> None:
        if len(name or "") > _LONGEST_NAMESPACE:  # It is copied into the name of every element.
            raise unreadable(self._path, f"has a namespace of more than {_LONGEST_NAMESPACE} characters")

    def _start(self, name: str, attributes: Mapping[str, str]) -> None:
        self._spent.elements += 1
        if self._spent.elements > MOST_ELEMENTS:
            raise unreadable(self._path, f"brings the configuration to more than {MOST_ELEMENTS} elements")
        tag = name.rpartition(" ")[2]
        if not self._open and tag != "configuration":
            raise unreadable(self._path, f"has the root element <{tag}>, not <configuration>")
        self._open.append((tag, self._parser.CurrentByteIndex))
        self._text.clear()
        if tag == "property":
            self._fields, self._value_element = dict(attributes), None
        elif name == _INCLUDE:
            self._include(attributes.get("href", ""))

    def _include(self, href: str) -> None:
        path = os.path.join(os.path.dirname(self._path), re.sub(r"^file:(//)?", "", href))
        self._spent.includes += 1
        if "://" in path or self._spent.includes > MOST_INCLUDES:
            raise unreadable(self._path, f"includes {href}, which is not a local file or includes too many others")
        for name, found in _Reader(path, contents(path) or EMPTY, self._spent).definitions:
            self.definitions.append((name, found._replace(element=None, value_element=None)))

    def _end_of_tag(self, start: int) -> int:
        match = _TAG.match(self._data, start)
        return match.end() if match else start

    def _end(self, _: str) -> None:
        tag, start = self._open.pop()
        opened = self._end_of_tag(start)
        has_end_tag = self._data[opened - 2 : opened] != b"/>"
        element = slice(start, self._end_of_tag(self._parser.CurrentByteIndex) if has_end_tag else opened)
        if not self._open:
            self.root = element
        elif self._open[-1][0] == "property" and self._text:
            self._fields[tag] = "".join(self._text)
            self._value_element = element if tag == "value" else self._value_element
        elif tag == "property":
            found = _Definition(
                self._fields.get("value", ""), self._fields.get("final") == "true", element, self._value_element
            )
            if found.value or found.final:  # Hadoop passes over a property without a value.
                self.definitions.append((self._fields.get("name", "").strip(), found))
        self._text.clear()


class Site:
    """One configuration file. `data` is its text with the edits so far."""

    def __init__(self, path: str, data: "bytes | None") -> None:
        self.path = path
        self._load(EMPTY if data is None else data)

    @classmethod
    def read(cls, path: str) -> "Site":
        return cls(path, contents(path))

    def _load(self, data: bytes) -> None:
        reader = _Reader(self.path, data, _Spent())
        self.data, self._root = data, reader.root
        self._in_force: dict[str, _Definition] = {}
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
