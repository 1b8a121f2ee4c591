"""Acting as another user."""

import os
import pwd


def become(account: pwd.struct_passwd, groups: bool = True) -> None:
    """Drop root permanently, for `account` with or without its supplementary `groups`. Call it in a child process."""
    if os.geteuid() != account.pw_uid:
        if groups:
            os.initgroups(account.pw_name, account.pw_gid)
        else:
            os.setgroups([])
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
