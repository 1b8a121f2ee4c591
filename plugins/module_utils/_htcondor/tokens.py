"""The pool's signing key and the tokens made with it. Both live on the manager."""

import hashlib
import secrets
from pathlib import Path
from typing import Any

from .._core.secret_files import FOLDER, keep

TRUST_DOMAIN = "gpufleet"
KEY = "/etc/condor/passwords.d/POOL"
RIGHTS = {
    "manager": [],  # No list means no limit.
    "submit": ["READ", "ADVERTISE_MASTER", "ADVERTISE_SCHEDD"],
    "execute": ["READ", "ADVERTISE_MASTER", "ADVERTISE_STARTD"],
    # A daemon presents only the first token that it finds, so a host of both kinds needs one for both.
    "execute-submit": ["READ", "ADVERTISE_MASTER", "ADVERTISE_STARTD", "ADVERTISE_SCHEDD"],
}


def _mint(module: Any, rights: "list[str]") -> bytes:
    limits = [word for right in rights for word in ("-authz", right)]
    command = ["condor_token_create", "-identity", f"condor@{TRUST_DOMAIN}", *limits]
    token: str = module.run_command(command, environ_update={"_CONDOR_TRUST_DOMAIN": TRUST_DOMAIN}, check_rc=True)[1]
    return token.encode()


def tokens(module: Any) -> "tuple[dict[str, str], bool]":
    """A token for each kind of host, and whether any is new. Every minting differs, so they are kept."""
    key = Path(KEY)
    if not key.exists() and not module.check_mode:
        keep(key, secrets.token_hex(32).encode())
    generation = hashlib.sha256(key.read_bytes()).hexdigest()[:8] if key.exists() else "none"
    paths = {kind: Path(FOLDER, f"htcondor-{kind}-{generation}") for kind in RIGHTS}
    missing = [kind for kind, path in paths.items() if not path.exists()]
    for kind in [] if module.check_mode else missing:
        keep(paths[kind], _mint(module, RIGHTS[kind]))
    return {kind: path.read_text() if path.exists() else "to be made" for kind, path in paths.items()}, bool(missing)
