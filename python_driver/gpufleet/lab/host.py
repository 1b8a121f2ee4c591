"""What nodes inherit from this machine so that they reach what it reaches: trust, proxies and package settings."""

import configparser
import fcntl
import os
import re
import shutil
import ssl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .docker import Files, run

NODE_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"
PROXIES = ("http_proxy", "https_proxy")
PIP_OPTIONS = ("index-url", "extra-index-url", "trusted-host", "proxy")
APT_OPTION = re.compile(r"Acquire::(https?::Proxy(::\S+)?|Check-Valid-Until|Check-Date) ", re.IGNORECASE)


def state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "gpufleet/labs"


@contextmanager
def exclusively(what: str) -> Iterator[None]:
    """A lock shared with other processes that are starting labs."""
    state_folder().mkdir(parents=True, exist_ok=True)
    with (state_folder() / f".{what}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def extra_hosts() -> dict[str, str]:
    """Each name in the file `GPUFLEET_LAB_HOSTS`, which is in the format of /etc/hosts, with its address."""
    path = os.environ.get("GPUFLEET_LAB_HOSTS")
    lines = (line.partition("#")[0].split() for line in Path(path).read_text().splitlines()) if path else ()
    return {name: words[0] for words in lines for name in words[1:]}


def settings(neighbours: Iterable[str] = ()) -> Files:
    """The files that carry this machine's settings. `neighbours` are reached without a proxy."""
    variables = {
        **dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT"), NODE_BUNDLE),
        **_proxies([*neighbours, *extra_hosts()]),
        **_pip_settings(),
    }
    environment = "".join(f'{name}="{value}"\n' for name, value in variables.items())
    return {
        "/etc/environment": (environment.encode(), 0o644),
        "/etc/apt/apt.conf.d/90lab-host": (apt_settings().encode(), 0o644),
    }


def trust() -> Files:
    """This machine's CA bundle, both in use and where `update-ca-certificates` will find it again."""
    candidates = (ssl.get_default_verify_paths().cafile, NODE_BUNDLE, "/etc/pki/tls/certs/ca-bundle.crt")
    for candidate in candidates:
        if candidate and Path(candidate).is_file():
            bundle = (Path(candidate).read_bytes(), 0o644)
            return {NODE_BUNDLE: bundle, "/usr/local/share/ca-certificates/lab-host.crt": bundle}
    return {}


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper(), "")


def _proxies(neighbours: Iterable[str]) -> dict[str, str]:
    proxies = {name: _variable(name) for name in PROXIES if _variable(name)}
    if proxies:
        proxies["no_proxy"] = ",".join(filter(None, [_variable("no_proxy"), "localhost", "127.0.0.1", *neighbours]))
    return proxies | {name.upper(): value for name, value in proxies.items()}


def _pip_settings() -> dict[str, str]:
    config = configparser.RawConfigParser()
    config.optionxform = lambda optionstr: optionstr.lower().replace("_", "-")  # type: ignore[method-assign]
    own = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "pip/pip.conf"
    config.read(["/etc/pip.conf", Path.home() / ".pip/pip.conf", own, os.environ.get("PIP_CONFIG_FILE", "")])
    found = {}
    for option in PIP_OPTIONS:
        name = "PIP_" + option.upper().replace("-", "_")
        if value := os.environ.get(name) or config.get("global", option, fallback=""):
            found[name] = " ".join(value.split())
    return found


def apt_settings() -> str:
    lines = run("apt-config", "dump").splitlines() if shutil.which("apt-config") else []
    return "".join(f"{line}\n" for line in lines if APT_OPTION.match(line))
