"""Checksums, in the forms in which publishers give them."""

import hashlib
import re
from typing import NamedTuple

from .report import Problem, Refusal

BY_LENGTH = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}
LONGEST = 4096


class Checksum(NamedTuple):
    algorithm: str
    digest: str

    def __str__(self) -> str:
        return f"{self.algorithm}:{self.digest}"


def parse_checksum(text: str, setting: str = "The checksum") -> Checksum:
    """Read `ALGORITHM:HEX`, bare `HEX`, a `sha256sum` line, or GnuPG's wrapped `name: HEX HEX ...`."""
    readable = text if len(text) <= LONGEST else ""
    first_word = (readable.split() or [""])[0]
    label, _, rest = readable.rpartition(":")
    for candidate in (first_word, "".join(rest.split())):
        algorithm = BY_LENGTH.get(len(candidate)) if re.fullmatch(r"[0-9a-fA-F]+", candidate) else None
        named = label.strip().lower().replace("-", "")
        if algorithm and (named == algorithm or named not in BY_LENGTH.values()):
            return Checksum(algorithm, candidate.lower())
    cause = f"{setting} is {text[:200]!r}, which is not a whole SHA-512, SHA-256, SHA-1 or MD5 checksum."
    raise Refusal(Problem("inventory_checksum", cause, "Write it as sha256:HEX or sha512:HEX."))


def checksum_of(path: str, algorithm: str) -> Checksum:
    digest = hashlib.new(algorithm)
    with open(path, "rb") as stream:
        for block in iter(lambda: stream.read(1 << 20), b""):
            digest.update(block)
    return Checksum(algorithm, digest.hexdigest())
