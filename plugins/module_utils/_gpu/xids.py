"""The driver's error reports ("Xids") in the kernel's log."""

import os
import re
import shutil
from contextlib import suppress
from typing import NamedTuple

from .._core import deadline
from .nvidia_smi import OFF_BUS
from .nvidia_smi_xml import pci_address

_XID = re.compile(r"NVRM: Xid \((?:PCI:)?([0-9a-fA-F]+:[0-9a-fA-F]+:[0-9a-fA-F]+)[.0-9]*\): (\d{1,9})")
_JOURNAL_SECONDS = 10
_REBOOT = "Reboot the host, and replace the GPU if it happens again."

# Number -> meaning and remedy. Any other Xid is an application's own mistake, or advice.
FATAL = {
    **dict.fromkeys((48, 95, 140), ("an uncorrectable memory error", _REBOOT)),
    64: ("faulty memory that could not be remapped", _REBOOT),
    74: ("an NVLink error", _REBOOT),
    79: ("it fell off the PCI bus", OFF_BUS),
    **dict.fromkeys((62, 119, 120, 143), ("a firmware or start-up fault", _REBOOT)),
}
CONTAINED = (63, 92, 94)


class Xid(NamedTuple):
    pci_address: str
    number: int


def since_boot(root: str) -> "list[Xid] | None":
    """Each Xid once per GPU. None if this user may read neither the kernel's buffer nor the journal."""
    logs = [log for log in (_buffer(root), _journal(root)) if log is not None]
    found = {Xid(pci_address(address + ".0"), int(number)) for log in logs for address, number in _XID.findall(log)}
    return sorted(found) if logs else None


def _buffer(root: str) -> "str | None":
    records: list[bytes] = []
    try:
        with open(os.path.join(root, "dev/kmsg"), "rb", buffering=0) as device:
            os.set_blocking(device.fileno(), False)
            while True:
                # The device reports a broken pipe when records were overwritten, and then goes on.
                with suppress(BrokenPipeError):
                    record = device.read(1 << 16)
                    if not record:
                        return b"".join(records).decode(errors="replace")
                    records.append(record)
    except OSError:
        return None


def _journal(root: str) -> "str | None":
    """The buffer forgets its oldest lines, and is often closed to users who may read the journal."""
    journalctl = shutil.which("journalctl")
    if root != "/" or not journalctl:
        return None
    kernel = [journalctl, "--dmesg", "--quiet", "--output=cat"]
    try:
        if not deadline.run([*kernel, "--lines=1"], _JOURNAL_SECONDS).stdout:
            return None
        status, lines, complaint = deadline.run([*kernel, "--grep=NVRM: Xid"], _JOURNAL_SECONDS)
    except (deadline.Late, deadline.Oversized):
        return None
    # With no match the status is 1 too. An old journalctl complains that it has no --grep.
    return None if status and complaint else lines
