"""Turns the text of a CA bundle into the file that TLS clients want."""

import os
import ssl
import tempfile
from contextlib import contextmanager
from typing import Iterator

from .._core.report import Problem, Refusal


@contextmanager
def ca_file(pem: "str | None") -> Iterator["str | None"]:
    if not pem:
        yield None
        return
    with tempfile.NamedTemporaryFile(suffix=".pem") as file:
        file.write(pem.encode() + b"\n")
        file.flush()
        os.chmod(file.name, 0o644)  # Certificates are public, and curl reads them as another user.
        try:
            ssl.create_default_context(cafile=file.name)
        except ssl.SSLError as error:
            cause = "The CA bundle holds no certificate in PEM form."
            raise Refusal(Problem("inventory_ca_bundle", cause, "Give the authority's .pem file.")) from error
        yield file.name
