"""Acting as another user."""

import os
import pwd


def become(account: pwd.struct_passwd) -> None:
    """Give up root for good. Call it in a child process."""
    if os.geteuid() != account.pw_uid:
        os.initgroups(account.pw_name, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
