"""Gets one file from a URL or from a Python package index."""

import errno
import os
import shutil
import ssl
import sys
import tempfile
import time
from glob import escape, glob
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from typing import Sequence
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit

from ansible.module_utils.urls import open_url

from .checksum import Checksum
from .commands import execute, without_credentials
from .report import Problem, Refusal

ATTEMPTS = 3
RETRIED_STATUSES = (408, 416, 429)
ELSEWHERE = "Check the node's network and proxy, or set gpufleet_mirror or gpufleet_artifacts."


class Unfinished(Exception):
    """This call's time limit has passed. A later call can resume the download."""

    def __init__(self, total: "int | None" = None) -> None:
        super().__init__()
        self.total = total


def size_of(path: str) -> int:
    return os.path.getsize(path) if os.path.exists(path) else 0


def no_space(path: str, needed: "int | None" = None) -> Refusal:
    folder = next(filter(os.path.isdir, map(str, Path(path).absolute().parents)))
    wanted = f"{needed >> 20} MiB more are needed" if needed else "that is not enough"
    cause = f"{folder} has {shutil.disk_usage(folder).free >> 20} MiB free, and {wanted}."
    return Refusal(Problem("disk_full", cause, "Free some space there. gpufleet_download_dir moves downloads."))


def _transfer(url: str, part: str, ca_path: "str | None", stall: int, deadline: "float | None") -> None:
    """One request, which continues `part` if the server can."""
    have = size_of(part)
    parts = urlsplit(url)
    login = {"url_username": unquote(parts.username or ""), "url_password": unquote(parts.password or "")}
    with open_url(
        parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if parts.username else url,
        headers={"Range": f"bytes={have}-"} if have else {},
        timeout=stall,
        ca_path=ca_path,
        decompress=False,
        unredirected_headers=["Authorization"],
        force_basic_auth=bool(parts.username),
        **login,
    ) as reply:
        resumed = reply.getcode() == 206
        can_pause = resumed or (not have and reply.headers.get("Accept-Ranges") == "bytes")
        have = have if resumed else 0
        length = reply.headers.get("Content-Length")
        total = have + int(length) if length else None
        with open(part, "ab" if resumed else "wb") as stream:
            if length and int(length) > shutil.disk_usage(part).free:
                raise no_space(part, int(length))
            for block in iter(lambda: reply.read1(1 << 20), b""):
                have += stream.write(block)
                if can_pause and deadline and time.monotonic() > deadline and have != total:
                    raise Unfinished(total)
    if total is not None and have < total:
        raise IncompleteRead(b"", total - have)


def _attempt(url: str, part: str, ca_path: "str | None", stall: int, deadline: "float | None") -> "str | None":
    """Try `url` until it fails three times without getting further. Returns the failure, or None."""
    failures, furthest = 0, size_of(part)
    while True:
        try:
            _transfer(url, part, ca_path, stall, deadline)
            return None
        except HTTPError as error:
            failure = f"HTTP {error.code} {error.reason}"
            if error.code < 500 and error.code not in RETRIED_STATUSES:
                return failure
            if error.code == 416:  # The partial download is not a prefix of this file.
                os.unlink(part)
        except (OSError, HTTPException, ValueError) as error:
            if getattr(error, "errno", None) == errno.ENOSPC:
                os.unlink(part)  # The host's other work needs the room.
                raise no_space(part) from error
            reason = getattr(error, "reason", error)
            failure = "the server sent only part of the file" if isinstance(error, IncompleteRead) else str(reason)
            if isinstance(reason, ssl.SSLError) and "CERTIFICATE_VERIFY_FAILED" in failure:
                return f"{failure} (behind an inspecting proxy, set gpufleet_ca_bundle)"
        failures = 1 if size_of(part) > furthest else failures + 1
        furthest = max(furthest, size_of(part))
        if failures >= ATTEMPTS:
            return failure
        time.sleep(failures)


def from_urls(urls: Sequence[str], part: str, ca_path: "str | None", stall: int, deadline: "float | None") -> None:
    """Complete `part` from the first of `urls` that works."""
    failures = []
    for url in urls:
        failure = _attempt(url, part, ca_path, stall, deadline)
        if failure is None:
            return
        failures.append(without_credentials(f"{url}: {failure}"))
    is_missing = all(": HTTP 404" in failure for failure in failures)
    remedy = "Check the address and the version, or set gpufleet_mirror." if is_missing else ELSEWHERE
    raise Refusal(Problem("download_failed", "The download failed. {}.".format("; ".join(failures)), remedy))


def from_pypi(requirement: str, checksum: Checksum, part: str, index: "str | None", ca_path: "str | None") -> None:
    """pip checks the checksum before it runs anything from the package."""
    parent, prefix = os.path.split(f"{part}.pip-")
    for leftover in glob(os.path.join(escape(parent), f"{escape(prefix)}*")):  # Left by a run that was killed.
        shutil.rmtree(leftover)
    with tempfile.TemporaryDirectory(dir=parent, prefix=prefix) as folder:
        requirements, arrived = os.path.join(folder, "requirements.txt"), os.path.join(folder, "arrived")
        with open(requirements, "w") as stream:
            stream.write(f"{requirement} --hash={checksum}\n")
        settings = {"PIP_INDEX_URL": index, "PIP_CERT": ca_path, "TMPDIR": folder, "PIP_IGNORE_REQUIRES_PYTHON": "1"}
        flags = ["--quiet", "--no-deps", "--no-cache-dir", "--disable-pip-version-check", "--dest", arrived]
        status, _, error = execute(
            [sys.executable, "-m", "pip", "download", *flags, "--requirement", requirements],
            env=dict(os.environ, **{name: value for name, value in settings.items() if value}),
        )
        if status != 0 and "No space left" in error:
            raise no_space(part)
        if status != 0:
            cause = f"pip could not download {requirement}: {without_credentials(error.strip()[-1500:])}"
            code = "checksum_mismatch" if "DO NOT MATCH THE HASHES" in error else "download_failed"
            raise Refusal(Problem(code, cause, ELSEWHERE))
        os.replace(os.path.join(arrived, os.listdir(arrived)[0]), part)
