"""Finds each property of one of Hadoop's XML files and its includes, and where it stands."""

import os
import re
from typing import Mapping, NamedTuple
from xml.parsers import expat

from .files import LARGEST, contents, unreadable

MOST_INCLUDES = 64
MOST_ELEMENTS = 200000
EMPTY = b'<?xml version="1.0" encoding="UTF-8"?>\n<configuration>\n</configuration>\n'

_INCLUDE = "http://www.w3.org/2001/XInclude include"
_TAG = re.compile(rb"""<[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*>""")
_LONGEST_NAMESPACE = 256


class Definition(NamedTuple):
    value: str
    final: bool
    element: "slice | None"
    """Where the property stands in the file. None if it cannot be edited there, as when it is included."""
    value_element: "slice | None"


class _Spent:
    """What a file and its includes have cost so far. The limits are on them together."""

    includes = size = elements = 0


class Reader:
    """Collects one file's definitions, in order."""

    def __init__(self, path: str, data: bytes, spent: "_Spent | None" = None) -> None:
        spent = spent or _Spent()
        self.definitions: list[tuple[str, Definition]] = []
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
        for name, found in Reader(path, contents(path) or EMPTY, self._spent).definitions:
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
            found = Definition(
                self._fields.get("value", ""), self._fields.get("final") == "true", element, self._value_element
            )
            if found.value or found.final:  # Hadoop passes over a property without a value.
                self.definitions.append((self._fields.get("name", "").strip(), found))
        self._text.clear()
