"""Tells what docs/removal.md says may stay on a node from what may not."""

import re
from fnmatch import fnmatchcase

from support.tools import REPO

PAGE = REPO / "docs/removal.md"
PRODUCTS = re.compile(r"package (.*(nvidia|cuda|jdk|jre)|condor$)")
# The tests' jobs run in that home, and those units run only at a node's first boot.
OF_THE_LAB = {"/home/lab/*", "running ldconfig.service", "running systemd-*"}
OF_PACKAGES = """
import glob, os
owned = set()
for listing in glob.glob("/var/lib/dpkg/info/*.list"):
    for path in open(listing, errors="replace").read().splitlines():
        owned.add(os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)))
# Packages' scripts make links, such as the alternatives.
for place in ("/etc/alternatives", "/etc/fonts/conf.d", "/usr/bin", "/usr/lib", "/usr/share/man/*"):
    owned.update(path for path in glob.glob(place + "/*") if os.path.exists(path) and os.path.realpath(path) in owned)
print(*owned, sep="\\n")
"""


def documented(roles=None):
    """The entries of the table "What stays" for some roles, or else those that name no role."""
    table = PAGE.read_text().partition("## What stays\n")[2].partition("\n#")[0]
    rows = [
        [re.findall(r"`([^`]+)`", cell) for cell in row.split("|")[1:3]] for row in table.splitlines() if "|" in row
    ]
    return {entry for named, entries in rows if (set(named) & set(roles) if roles else not named) for entry in entries}


def names(entry, name):
    return fnmatchcase(name, entry) or fnmatchcase(name, f"{entry}/*")


def _covers(entry, name):
    """An entry stands for itself, for what is in it, and for the folders that lead to it."""
    return names(entry, name) or entry.startswith(f"{name}/")


def unexplained(site, node, differing):
    """Those of `differing` that neither the page lists, nor a package that stays accounts for."""
    listed = OF_THE_LAB | documented() | documented(site.target.roles)
    owned = set(site.lab.run(node, "python3", "-", stdin=OF_PACKAGES.encode()).splitlines())
    dependencies = {f"package {name}" for name in site.lab.run(node, "apt-mark", "showauto").split()}
    owned |= {name for name in dependencies if not PRODUCTS.match(name)}
    units = {f"unit {path.rpartition('/')[2]}" for path in owned if "/systemd/system/" in path}
    return [name for name in set(differing) - owned - units if not any(_covers(entry, name) for entry in listed)]
