"""A small client of Cloudera Manager's REST API."""

import json
import re
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException
from http.cookiejar import CookieJar
from inspect import signature
from typing import Any, Callable, Iterable, Iterator, Mapping, TypeVar
from urllib.error import HTTPError
from urllib.parse import quote, urljoin, urlsplit

from ansible.module_utils.urls import Request, basic_auth_header

from .._core.report import Problem, Refusal
from .._yarn_gpu.trust import ca_file

OLDEST_API, NEWEST_API = 41, 45
"""API versions from the first with tags (Cloudera Manager 7.1) to the tested one. Later servers serve both."""
ATTEMPTS = 3
SECONDS = 60
AT_ONCE = 16
REDIRECTS = (301, 302, 303, 307, 308)
ARGUMENTS = {
    "url": {"required": True},
    "username": {"required": True},
    "password": {"required": True, "no_log": True},
    "ca_cert": {},
    "cluster": {},
}

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class ApiError(Refusal):
    def __init__(self, status: "int | None", problem: Problem) -> None:
        super().__init__(problem)
        self.status = status


def path(*names: str) -> str:
    return "".join("/" + quote(name, safe="") for name in names)


def each(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> "list[_Result]":
    """Several requests at once. After a failure, no more are begun."""
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(work, items))


def api_root(url: str) -> "tuple[str, int | None]":
    """From an address as people copy it: the part before `/vNN`, and that version if it is given."""
    text = url.strip()
    remedy = "Give an address such as https://cm.example.org:7183. The user and password have settings of their own."
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in text
    except ValueError:
        usable = False
    if not usable or re.search(r"[^!-~]", text):
        raise Refusal(Problem("inventory_cm_url", "Cloudera Manager's address is not a plain web address.", remedy))
    base = re.sub(r"/cmf(/.*)?$", "", parts.path).rstrip("/")
    pinned = re.search(r"/v(\d{1,4})$", base)
    base = base[: pinned.start()] if pinned else base
    if not (pinned or base.endswith(("/api", "/cm-api"))):
        base += "/cm-api" if base.endswith("/cdp-proxy-api") else "/api"
    return f"{parts.scheme}://{parts.netloc}{base}", int(pinned.group(1)) if pinned else None


class Client:
    """It follows no redirect, so the password goes to one address only."""

    def __init__(self, url: str, username: str, password: str, ca_path: "str | None" = None) -> None:
        self.username = username
        self.root, self._version = api_root(url)
        self._login = {"Authorization": basic_auth_header(username, password)}
        # With the cookie, the server keeps one session for us and not one per request.
        self._http = Request(timeout=SECONDS, follow_redirects="none", cookies=CookieJar(), ca_path=ca_path)
        # Left to itself, ansible-core reads every CA anew for each request. From 2.17 it can be spared that.
        shares = "context" in signature(Request.open).parameters
        self._tls = {"context": ssl.create_default_context(cafile=ca_path)} if shares else {}

    def exchange(self, method: str, url: str, body: "bytes | None", login: bool) -> "tuple[int, bytes]":
        """The status and the reply, which for a redirect is where it leads."""
        headers = {"Content-Type": "application/json", **(self._login if login else {})}
        try:
            with self._http.open(method, url, data=body, headers=headers, use_netrc=False, **self._tls) as reply:
                return reply.getcode(), reply.read()
        except HTTPError as error:
            return error.code, error.headers.get("Location", "").encode() if error.code in REDIRECTS else error.read()

    def _send(self, method: str, url: str, body: "bytes | None" = None, login: bool = True) -> "tuple[int, bytes]":
        """A POST may have started a command even though its reply was lost, so it is never repeated."""
        attempts_left = 1 if method == "POST" else ATTEMPTS
        while True:
            attempts_left -= 1
            try:
                status, reply = self.exchange(method, url, body, login)
                if status < 500 or not attempts_left:
                    return status, reply
            except (OSError, HTTPException, ValueError) as error:
                problem = _unreachable(self.root, error)
                if not attempts_left or problem.code == "cm_untrusted":
                    raise ApiError(None, problem) from error
            time.sleep(1)

    def connect(self) -> "Client":
        """Settle the address without credentials, then the API version."""
        status, reply = self._send("GET", f"{self.root}/version", login=False)
        if status in REDIRECTS:
            here, there = urlsplit(self.root), urlsplit(urljoin(self.root, reply.decode(errors="replace")))
            if (here.scheme, there.scheme, there.hostname) == ("http", "https", here.hostname):
                self.root = f"https://{there.netloc.rpartition('@')[2]}{here.path}"
        if self._version is None:
            offered = re.fullmatch(rb"\s*v(\d{1,4})\s*", self._checked("GET", f"{self.root}/version", None))
            # Knox does not report the version.
            self._version = min(int(offered.group(1)), NEWEST_API) if offered else OLDEST_API
        if self._version < OLDEST_API:
            cause = f"Cloudera Manager's API is at v{self._version}, and v{OLDEST_API} is needed."
            raise Refusal(Problem("cm_too_old", cause, "Use Cloudera Manager 7.1 or later."))
        return self

    def _checked(self, method: str, url: str, body: "bytes | None") -> bytes:
        status, reply = self._send(method, url, body)
        if status >= 300:
            raise ApiError(status, _refused(self.username, f"{method} {url.partition('?')[0]}", status, reply))
        return reply

    def call(self, method: str, resource: str, body: Any = None) -> Any:
        url = f"{self.root}/v{self._version}{resource}"
        reply = self._checked(method, url, None if body is None else json.dumps(body).encode())
        try:
            return json.loads(reply.decode() or "{}")
        except ValueError as error:
            cause = f"The reply to {method} {url} is not that of Cloudera Manager's API."
            raise ApiError(None, Problem("cm_foreign", cause, "Check the address and its base path.")) from error

    def items(self, resource: str) -> "list[dict[str, Any]]":
        return self.call("GET", resource).get("items") or []

    def optional(self, resource: str) -> "dict[str, Any] | None":
        """None for what is not there, or not for this user to see."""
        try:
            return dict(self.call("GET", resource))
        except ApiError as error:
            if error.status in (403, 404):
                return None
            raise


@contextmanager
def opened(asked: Mapping[str, Any]) -> Iterator[Client]:
    """The client for a module's `ARGUMENTS`."""
    with ca_file(asked["ca_cert"]) as ca_path:
        yield Client(asked["url"], asked["username"], asked["password"], ca_path)


def _unreachable(root: str, error: Exception) -> Problem:
    reason = str(getattr(error, "reason", error))
    if re.search(r"(?i)certificate.verify.failed|doesn't match|validate the SSL cert", reason):
        remedy = "Use the name on its certificate, and set cdp_gpu_ca_bundle to the authority that signed it."
        return Problem("cm_untrusted", f"The certificate of {root} is not trusted: {reason}.", remedy)
    remedy = "Check the address (port 7183 for https, 7180 for http), then run again: the next run completes the work."
    return Problem("cm_unreachable", f"Cloudera Manager at {root} does not answer: {reason}.", remedy)


def _refused(username: str, request: str, status: int, reply: bytes) -> Problem:
    if status in REDIRECTS:
        target = reply.decode(errors="replace").partition("?")[0]
        remedy = "The password is not sent on. If that is Cloudera Manager, give its address instead."
        return Problem("cm_redirect", f"{request} was redirected to {target}.", remedy)
    if status == 401:
        return Problem("cm_login", f"Cloudera Manager did not accept the login of {username}.", "Check the password.")
    if status == 403:
        return no_rights(f"{username} is forbidden to {request}.")
    try:
        said = json.loads(reply.decode())
        message = " ".join([said["message"], *(said.get("causes") or [])])
    except (ValueError, LookupError, TypeError):
        message = "no message"
    cause = f"{request} failed with HTTP {status}: {message[:1000]}"
    return Problem("cm_request_failed", cause, "Correct that and run again: the next run completes the work.")


def no_rights(cause: str) -> Problem:
    remedy = "Use a Full or Cluster Administrator. A Limited Cluster Administrator cannot configure hosts."
    return Problem("cm_rights", cause, remedy)
