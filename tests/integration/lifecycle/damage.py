"""Finds what gpufleet manages on a node, and spoils it."""

from ansible_collections.gpufleet.cluster.plugins.module_utils._core.files import MARK
from integration.lifecycle.site import changes

RECORDS = "/var/lib/gpufleet/"  # History, such as which packages were ours. No inventory could give it back.
LAUNCHER = "gpufleet-pj2-launcher"
# Each script gets one name. A link has no content, so editing it makes it lead elsewhere.
WAYS = {
    "delete": 'rm "$0"',
    "disable": 'rm "$0"',
    "edit": 'if [ -L "$0" ]; then ln -sfn /nowhere "$0"; else echo "# edited" >> "$0"; fi',
    "overwrite": 'echo "# overwritten" > "$0"',
    "stop": 'systemctl stop "${0#running }"',
}


def managed(site, node):
    """The new files and links that the first run reported, that have gpufleet's mark, or that enable a unit."""
    state = site.installed[node]
    new = [name for name in site.added(node) if state[name].startswith(("-r", "lr")) and not name.startswith(RECORDS)]
    small = "\0".join(name for name in new if len(state[name].rpartition(" ")[2]) == 40)  # It has a checksum.
    marked = site.lab.run(node, "sh", "-c", 'xargs -0r grep -lF "$0"; true', MARK, stdin=small.encode()).splitlines()
    ours = {*marked, *changes(site.first, node)}
    return {name for name in new if name in ours or ".wants/" in name}


def victims(site, node, way):
    if way == "stop":
        return {name for name in site.added(node) if name.startswith("running ")}
    # The links that enable units go by themselves, since a changed unit file would make systemd look at them again.
    names = {name for name in managed(site, node) if (".wants/" in name) == (way == "disable")}
    return {name for name in names if way != "overwrite" or site.installed[node][name].startswith("-")}


def spoil(site, node, way, names):
    site.lab.run(node, "xargs", "-0rn1", "sh", "-ec", WAYS[way], stdin="\0".join(sorted(names)).encode())


def is_reported(name, reported):
    """Whether a plan names this very file, link or service."""
    unit = name.replace(" ", "/").rpartition("/")[2].removesuffix(".service")
    if name.startswith("running "):
        return bool({unit, f"{unit}.service", *["pj2 node"] * (unit == LAUNCHER)} & reported)
    return bool({f"{unit} at boot", f"{unit}.service at boot"} & reported) if ".wants/" in name else name in reported
