"""The systemd unit that every daemon of ours runs under."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...module_utils._core.files import MARK

# CUDA would load this module itself through a setuid helper, which the unit forbids.
LOAD_UVM = "ExecStartPre=-+/bin/sh -c 'nvidia-modprobe -u -c 0'"


def quoted(word: str) -> str:
    """One word of a unit file, which systemd neither splits nor expands."""
    return '"{}"'.format(word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%"))


def daemon(
    description: str,
    user: str,
    command: Sequence[str],
    environment: Mapping[str, str],
    requires: Sequence[str] = (),
    service_lines: Sequence[str] = (),
) -> str:
    """An unprivileged JVM-style daemon that comes back by itself, however often and however it ends."""
    lines = [
        f"# {MARK}",
        "[Unit]",
        f"Description={description}",
        "Wants=network-online.target",
        *(f"Requires={unit}" for unit in requires),
        f"After={' '.join(['network-online.target', *requires])}",
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        f"User={user}",
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in environment.items()),
        f"ExecStart={' '.join(quoted(word.replace('$', '$$')) for word in command)}",
        "Restart=always",
        "RestartSec=5",
        "SuccessExitStatus=143",
        "LimitNOFILE=65536",
        "NoNewPrivileges=yes",
        "ProtectSystem=full",
        *service_lines,
        "",
        "[Install]",
        "WantedBy=multi-user.target",
    ]
    return "\n".join(lines) + "\n"
