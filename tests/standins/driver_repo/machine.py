#!/usr/bin/env python3
"""A GPU machine's kernel side, for a lab node. It never touches the real kernel.

The stand-in packages report here, and so do modprobe, rmmod, dkms, update-initramfs and shutdown, which are links to
this file. Each call rewrites /opt/standin/host and what nvidia-smi replays.

    standin-machine set '{"gpus": {"processes": [...]}, "stuck": true}'    changes the keys of STATE
    standin-machine show
"""

import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

import build

HOME = Path("/opt/standin")
URL = "http://127.0.0.1:8765"
TOOLS = ("standin-machine", "modprobe", "rmmod", "depmod", "dkms", "update-initramfs")
DAEMONS = ("nvidia-persistenced", "nvidia-fabricmanager")
STATE = {
    "gpus": {},  # settings for nvidia_smi/build.py, such as gpus, nvswitches, processes and secure_boot
    "bad": ["580.126.09"],  # versions under which the GPUs fall off the bus
    "nouveau": False,
    "stuck": False,  # no module can be unloaded until a reboot
    "breaks_at_boot": False,
    "system": "debian",  # or ubuntu or rocky, which the node then passes for; read once
    "running": None,
    "kernels": {},  # release -> its headers, its module, and when its initramfs was made
    "source": None,  # version and flavour of the DKMS package
    "libraries": None,
    "loaded": None,
    "boot_id": None,
    "boots": [],
    "broken": False,
}
OS_RELEASE = {
    "ubuntu": 'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nVERSION_CODENAME=noble\nPRETTY_NAME="Ubuntu 24.04"\n',
    "rocky": 'ID=rocky\nID_LIKE="rhel centos"\nVERSION_ID=9.5\nPLATFORM_ID=platform:el9\nPRETTY_NAME="Rocky 9.5"\n',
}
MODINFO = "#!/bin/sh\ntr '\\0' '\\n' <\"$1\" | sed -n 's/^\\(version\\|license\\)=/\\1: /p'\n"


def sh(script):
    subprocess.run(["sh", "-ec", script], check=True, env=dict(os.environ, DEBIAN_FRONTEND="noninteractive"))


def replace(path, text, mode=0o644):
    path = Path(path)
    if os.path.lexists(path):
        path.unlink()
    build.write(path, text)
    path.chmod(mode)


def setup(given):
    """Serve the repositories, and make the node a machine with a kernel and no driver."""
    state = dict(STATE, boot_id=str(uuid.uuid4()), **json.loads(given))
    system = state["system"]
    state["running"] = "5.14.0-503.el9.x86_64" if system == "rocky" else "6.1.0-50-standin-amd64"
    save(state)
    if system == "rocky":
        sh("apt-get -qq update; apt-get -qq install --no-install-recommends dnf dnf-plugins-core rpm")
    sh(f"chmod +x {HOME}/source/machine.py; ln -sf {HOME}/source/machine.py /usr/sbin/shutdown")
    sh("; ".join(f"ln -sf {HOME}/source/machine.py /usr/local/sbin/{name}" for name in TOOLS))
    replace("/usr/local/sbin/modinfo", MODINFO, 0o755)
    serve = f"/usr/bin/python3 -m http.server --bind 127.0.0.1 --directory {HOME}/repos 8765"
    wait = "/bin/sh -c 'until ss -Hltn sport 8765 | grep -q .; do sleep 0.1; done'"
    unit = f"[Service]\nExecStart={serve}\nExecStartPost={wait}\n[Install]\nWantedBy=multi-user.target\n"
    replace("/etc/systemd/system/standin-repos.service", unit)
    sh("systemctl enable --now standin-repos")
    if system in OS_RELEASE:
        replace("/etc/os-release", OS_RELEASE[system])
    (setup_dnf if system == "rocky" else setup_apt)(state)


def setup_apt(state):
    if state["system"] == "ubuntu":
        sh("rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*")
    suite = "noble" if state["system"] == "ubuntu" else "standin"
    fields = f"URIs: {URL}/{state['system']}\nSuites: {suite}\nComponents: main\nSigned-By: {HOME}/repos/key.asc\n"
    replace("/etc/apt/sources.list.d/standin.sources", "Types: deb\n" + fields)
    replace("/etc/apt/apt.conf.d/99standin", 'Acquire::http::Proxy::127.0.0.1 "DIRECT";\n')
    sh(f"apt-get -qq update; dpkg -i {HOME}/repos/debian/pool/main/linux-image-*6.1.176-1_all.deb")


def setup_dnf(state):
    replace("/etc/rpm/macros", "%_dbpath /var/lib/rpm\n")
    replace("/etc/dnf/vars/releasever", "9\n")
    replace("/etc/dnf/plugins/versionlock.conf", "[main]\nenabled=1\nlocklist=/etc/dnf/plugins/versionlock.list\n")
    replace("/etc/dnf/plugins/versionlock.list", "")
    replace("/etc/dnf/plugins/local.conf", "[main]\nenabled=0\n")  # Only Debian's dnf has this on.
    replace("/etc/yum.repos.d/rocky.repo", f"[baseos]\nname=BaseOS\nbaseurl={URL}/rocky\ngpgkey={URL}/key.asc\n")
    sh(f"rpm -i --nosignature {HOME}/repos/rocky/x86_64/kernel-core-5.14.0-503*")


def build_modules(state):
    for kernel in state["kernels"].values():
        kernel["module"] = state["source"] if kernel["headers"] else None
    shutil.rmtree("/var/lib/dkms/nvidia", ignore_errors=True)
    if state["source"]:
        os.makedirs(f"/var/lib/dkms/nvidia/{state['source'][0]}")


def on_package(state, event, *arguments):
    """A package came or went. An upgrade by rpm removes the old one last."""
    value = list(arguments) if event.endswith("source") else arguments[0]
    if event in ("source", "libraries"):
        state[event] = value
    elif event in ("unsource", "unlibraries") and state[event[2:]] == value:
        state[event[2:]] = None
    elif event in ("kernel", "headers"):
        blank = {"headers": False, "module": None, "initramfs": time.time(), "blacklist": False}
        state["kernels"].setdefault(value, blank)["headers"] |= event == "headers"
    if event.endswith(("source", "headers")):
        build_modules(state)


def modprobe(state, *_):
    module = state["kernels"][state["running"]]["module"]
    if state["nouveau"] or not (module or state["loaded"]):
        sys.exit("modprobe: ERROR: could not insert 'nvidia': No such device")
    state["loaded"] = state["loaded"] or module


def rmmod(state, name, *_):
    if state["stuck"] or state["gpus"].get("processes") or daemons("is-active"):
        sys.exit(f"rmmod: ERROR: Module {name} is in use")
    state.update({"nouveau": False} if name == "nouveau" else {"loaded": None})


def daemons(question):
    return [name for name in DAEMONS if subprocess.run(["systemctl", "--quiet", question, name]).returncode == 0]


def update_initramfs(state, *arguments):
    blacklist = any("blacklist nouveau" in path.read_text() for path in Path("/etc/modprobe.d").glob("*.conf"))
    state["kernels"][arguments[-1]].update(initramfs=time.time(), blacklist=blacklist)


def shutdown(state, *_):
    state["running"] = max(state["kernels"])
    kernel = state["kernels"][state["running"]]
    nouveau = state["nouveau"] and not kernel["blacklist"]
    state.update(nouveau=nouveau, loaded=None if nouveau else kernel["module"], boot_id=str(uuid.uuid4()))
    state.update(stuck=False, broken=state["breaks_at_boot"], boots=[*state["boots"], time.time()])
    state["gpus"].pop("processes", None)
    save(state)
    for name in daemons("is-enabled"):
        subprocess.run(["systemctl", "restart", name])


def failure(state):
    if not state["loaded"]:
        return "not_loaded"
    if state["loaded"][0] != state["libraries"]:
        return "mismatch"
    return "off_bus" if state["broken"] or state["libraries"] in state["bad"] else None


def save(state):
    (HOME / "machine.json").write_text(json.dumps(state))
    version, flavor = state["loaded"] or (None, "open")
    kernels = {release: (kernel["module"] or [None])[0] for release, kernel in state["kernels"].items()}
    settings = {"driver_version": version or "0", "loaded": version, "flavor": flavor, "failure": failure(state)}
    settings.update(kernel=state["running"], kernels=kernels, nouveau=state["nouveau"], **state["gpus"])
    build.build(HOME, **settings)
    host = HOME / "host"
    build.write(host / "proc/sys/kernel/random/boot_id", state["boot_id"] + "\n")
    for process in state["gpus"].get("processes", ()):
        build.write(host / f"proc/{process['pid']}/comm", process["name"] + "\n")
        (host / f"proc/{process['pid']}/fd").mkdir()
        (host / f"proc/{process['pid']}/fd/3").symlink_to("/dev/nvidia-uvm")
    for release, kernel in state["kernels"].items():
        build.write(host / f"boot/initrd.img-{release}", "")
        os.utime(host / f"boot/initrd.img-{release}", (kernel["initramfs"],) * 2)
        if kernel["headers"]:
            (host / f"lib/modules/{release}/build").mkdir()
        if kernel["module"]:
            licence = "Dual MIT/GPL" if kernel["module"][1] == "open" else "NVIDIA"
            module = build.kernel_object(kernel["module"][0], licence)
            build.write(host / f"lib/modules/{release}/updates/dkms/nvidia.ko", module)


COMMANDS = {
    "modprobe": modprobe,
    "rmmod": rmmod,
    "depmod": lambda state, *_: None,
    "dkms": lambda state, *_: build_modules(state),
    "update-initramfs": update_initramfs,
    "shutdown": shutdown,
    "set": lambda state, given: state.update(json.loads(given)),
    "show": lambda state: print(json.dumps(state)),
}


def main(program, *arguments):
    command, *arguments = (program, *arguments) if program in COMMANDS else arguments
    if command == "setup":
        setup(*arguments)
        return
    state = json.loads((HOME / "machine.json").read_text())
    if command in COMMANDS:
        COMMANDS[command](state, *arguments)
    else:
        on_package(state, command, *arguments)
    if command not in ("show", "shutdown"):
        save(state)


if __name__ == "__main__":
    main(os.path.basename(sys.argv[0]), *sys.argv[1:])
