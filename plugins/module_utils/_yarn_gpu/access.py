"""How a host reaches its cluster's ResourceManagers."""

from contextlib import contextmanager
from typing import Any, Iterator, Mapping

from . import installation
from .account import login_user
from .scheduler import ResourceManagers, addresses
from .site import Site
from .trust import ca_file

OPTION = {
    "type": "dict",
    "default": {},
    "options": {**installation.ARGUMENTS, "urls": {"type": "list", "elements": "str"}, "user": {}, "ca_cert": {}},
}


@contextmanager
def resource_managers(access: Mapping[str, Any]) -> Iterator[ResourceManagers]:
    """Those given, else those of this host's yarn-site.xml."""
    urls = access["urls"] or addresses(Site.read(installation.find(access).file("yarn-site.xml")))
    with ca_file(access["ca_cert"]) as ca_path:
        yield ResourceManagers([url.strip() for url in urls], access["user"] or login_user(), ca_path)
