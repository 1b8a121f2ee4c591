"""A lab node's files, units, packages and accounts, for comparing two moments or two nodes."""

import json

# Caches, logs, scratch space and the lab's own machinery say nothing about what is installed.
UNSTABLE = (
    *("/dev", "/proc", "/run", "/sys", "/tmp", "/var/tmp", "/var/cache", "/var/log"),
    *("/var/lib/apt", "/var/lib/dpkg", "/var/lib/systemd", "/opt/standin", "/root/.ansible", "/home/lab/.ansible"),
)
READ = """
import grp, hashlib, json, os, pwd, stat, subprocess, sys

def lines(*command):
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]

found = {}
for folder, folders, files in os.walk("/"):
    folders[:] = [name for name in folders if name != "__pycache__" and os.path.join(folder, name) not in sys.argv]
    for path in (os.path.join(folder, name) for name in folders + files):
        about = os.lstat(path)
        content = os.readlink(path) if stat.S_ISLNK(about.st_mode) else ""
        if stat.S_ISREG(about.st_mode):
            small = about.st_size < 1 << 16 and not path.startswith(("/usr/share", "/usr/include", "/usr/lib"))
            content = hashlib.sha1(open(path, "rb").read()).hexdigest() if small else about.st_size
        found[path] = f"{stat.filemode(about.st_mode)} {about.st_uid}:{about.st_gid} {content}"
for name, state, *_ in lines("systemctl", "list-unit-files", "--no-legend", "--type=service,socket,timer"):
    found[f"unit {name}"] = state
for name, *_ in lines("systemctl", "list-units", "--no-legend", "--plain", "--type=service", "--state=active"):
    if not name.startswith("user"):
        found[f"running {name}"] = "active"
for name, *state in lines("dpkg-query", "-Wf", "${Package} ${db:Status-Abbrev} ${Version}\\\\n"):
    found[f"package {name}"] = " ".join(state)
found.update({f"user {user.pw_name}": user.pw_dir for user in pwd.getpwall()})
found.update({f"group {group.gr_name}": ",".join(group.gr_mem) for group in grp.getgrall()})
print(json.dumps(found))
"""


def snapshot(lab, node):
    """A path, or `unit NAME`, `running NAME`, `package NAME`, `user NAME` or `group NAME` -> its state."""
    return json.loads(lab.run(node, "python3", "-", *UNSTABLE, stdin=READ.encode()))


def differences(before, after):
    """Each name whose state differs -> (before, after), where None stands for "not there"."""
    pairs = {name: (before.get(name), after.get(name)) for name in sorted({*before, *after})}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
