"""Damages a good input at random, as bytes and, if it is JSON, as a structure."""

import json
import re

PIECES = (
    *(b"", b" ", b"\t", b"\n", b"\r\n", b"\0", b"\xff", b"\xef\xbb\xbf", b"\xff\xfe", b"\xed\xa0\x80"),
    *(text.encode() for text in ("é", "²", "٣", "\u2028", "\uffff", "\U0001f600")),
    *b"""< > </ /> & &amp; &#0; &x; <![CDATA[ ]]> <!-- --> <? ?> " ' = # [ ] { } , : . - \\ ${ ${a} % *""".split(),
    *b"0 -1 007 1.5 1e999 NaN Infinity null true N/A".split(),
    b"9" * 30,
    b"9" * 5000,
    b"<!DOCTYPE a [<!ENTITY x 'y'>]>",
    b"<?xml version='1.0' encoding='shift_jis'?>",
)
VALUES = (None, True, 0, -1, 1.5, 10**400, float("nan"), float("inf"), "", "²", "9" * 5000, [], [None], [[]], {})
WORD = re.compile(rb"<[^<>\n]*>|[\w.-]+|\s+|.", re.DOTALL)


def _splice(random, parts):
    """Delete, repeat, move or replace a few neighbours of a list, or cut it short."""
    start, other = (random.randint(0, len(parts)) for _ in range(2))
    length = random.choice((0, 1, 1, 1, 2, 8))
    end, piece = start + length, [random.choice(PIECES)]
    if random.random() < 0.05:
        return b"".join(parts[:start])
    new = random.choice(([], parts[start:end] * random.choice((2, 50)), parts[other : other + length], piece, piece))
    return b"".join(parts[:start] + new + parts[end:])


def _bytes(random, data):
    at = random.randint(0, len(data))
    return data[:at] + random.randbytes(random.randint(0, 2)) + data[at + random.randint(0, 2) :]


def _words(random, data):
    return _splice(random, WORD.findall(data))


def _lines(random, data):
    return _splice(random, data.splitlines(keepends=True))


def _element_text(random, data):
    """Keeps markup whole, so that the damage reaches the code behind the XML parser."""
    texts = list(re.finditer(rb">([^<>\n]+)<", data))
    if not texts:
        return _words(random, data)
    start, end = random.choice(texts).span(1)
    return data[:start] + random.choice((random.choice(PIECES), random.choice(texts)[1])) + data[end:]


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _structure(random, data):
    try:
        holder = [json.loads(data)]
    except ValueError:
        return _element_text(random, data)
    parent, key = random.choice(list(_places(holder)))
    if parent is not holder and random.random() < 0.3:
        del parent[key]
    else:
        parent[key] = random.choice(VALUES)
    return json.dumps(holder[0]).encode()


def mutate(random, data):
    for _ in range(random.choice((1, 1, 2, 4))):
        data = random.choice((_bytes, _words, _lines, _structure, _structure))(random, data)
    return data
