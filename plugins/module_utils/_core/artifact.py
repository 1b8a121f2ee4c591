"""A verified file in the node's download folder."""

import fcntl
import hashlib
import math
import os
import shutil
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any, Iterator

from . import download
from .checksum import Checksum, checksum_of, parse_checksum
from .download import Unfinished
from .download_folder import download_path
from .report import Problem, Refusal
from .waiting import attempts


class Needs(Exception):
    """The controller must supply something and call again: the `file` itself, `pip`, or a download by `maven`."""


class Artifact:
    def __init__(self, module: Any) -> None:
        self._asked = asked = module.params
        self._expected = parse_checksum(asked["checksum"]) if asked["checksum"] else None
        if not self._expected and asked.get("maven") and asked["urls"] and not asked["on_controller"]:
            self._expected = self._published_checksum()
        self._deadline = time.monotonic() + asked["seconds"] if asked["seconds"] else None
        key = self._expected.digest if self._expected else hashlib.sha256(repr(asked["urls"]).encode()).hexdigest()
        self.path = download_path(asked["directory"], asked["name"], key)
        self.part = self.path + ".part"

    @contextmanager
    def _authorities(self) -> Iterator["str | None"]:
        with tempfile.NamedTemporaryFile("w", suffix=".pem") as authorities:
            authorities.write(self._asked["ca"] or "")
            authorities.flush()
            yield authorities.name if self._asked["ca"] else None

    def _published_checksum(self) -> Checksum:
        """Read the .sha1 file that a Maven repository keeps beside each jar."""
        urls = [f"{url}.sha1" for url in self._asked["urls"]]
        with tempfile.NamedTemporaryFile() as file, self._authorities() as ca_path:
            download.from_urls(urls, file.name, ca_path, self._asked["stall_seconds"], None)
            return parse_checksum(file.read(1000).decode(errors="replace"), "{}.sha1".format(self._asked["name"]))

    def already_at(self, path: str) -> "Checksum | None":
        """The checksum, if `path` is the wanted file."""
        return self._expected if os.path.isfile(path) and self._measure(path) == self._expected else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the file against a background download, or another host that shares the folder."""
        os.makedirs(self._asked["directory"], exist_ok=True)
        with open(self.path + ".lock", "w") as lock:
            for _ in attempts(self._deadline - time.monotonic() if self._deadline else math.inf, 0.1):
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
            else:
                raise Unfinished
            yield

    def obtain(self) -> Checksum:
        """Download the file to `path`. A cached copy is verified again, since it may be executed next."""
        if self._expected and os.path.exists(self.path):
            if self._measure(self.path) == self._expected:
                return self._expected
            os.unlink(self.path)
        resumed = os.path.exists(self.part) and not self._asked.get("downloaded")
        found = self._fetch()
        if self._expected and found != self._expected and resumed:  # The older part may be the bad one.
            os.unlink(self.part)
            self._deadline = None
            found = self._fetch()
        if self._expected and found != self._expected:
            os.unlink(self.part)
            cause = "{} has the checksum {}, not {}.".format(self._asked["name"], found, self._expected)
            remedy = "The file is damaged or is another one. Check its source and the checksum; it was not used."
            raise Refusal(Problem("checksum_mismatch", cause, remedy))
        os.replace(self.part, self.path)
        return found

    def _measure(self, path: str) -> Checksum:
        return checksum_of(path, self._expected.algorithm if self._expected else "sha256")

    def _fetch(self) -> Checksum:
        asked = self._asked
        if asked["delivered"]:
            shutil.copyfile(asked["delivered"], self.part)
        elif asked.get("downloaded"):
            os.replace(asked["downloaded"], self.part)
        elif asked["on_controller"]:
            raise Needs("file")
        else:
            if not self._expected and not asked["seconds"] and os.path.exists(self.part):
                os.unlink(self.part)  # Without a checksum, an old partial download may be of another file.
            with self._authorities() as ca_path:
                self._download(ca_path)
        return self._measure(self.part)

    def _download(self, ca_path: "str | None") -> None:
        asked = self._asked
        if asked.get("maven") and not asked["urls"]:
            raise Needs("maven")
        if asked["urls"] or not self._expected:
            download.from_urls(asked["urls"], self.part, ca_path, asked["stall_seconds"], self._deadline)
        elif find_spec("pip"):
            download.from_pypi(asked["pypi"], self._expected, self.part, asked["index"], ca_path)
        else:
            raise Needs("pip")

    def start_in_background(self) -> None:
        """Download in a detached process. If that fails, the next call retries and reports the error."""
        if os.fork():
            return
        try:
            os.setsid()
            nowhere = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(nowhere, stream)
            with self.locked():
                self.obtain()
        finally:
            os._exit(0)
