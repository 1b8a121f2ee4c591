"""Edits Hadoop's files, and keeps a journal from which just those edits can be undone."""

import json
import os
from typing import Any, Iterable, Iterator

from .._core import files
from .._core.report import Change
from . import rules
from .definitions import EMPTY
from .executor_cfg import ExecutorCfg
from .files import contents
from .site import Site, items
from .wanted import TYPES, Setting

JOURNAL = "/var/lib/gpufleet/yarn/journal.json"


def replace(path: str, data: "bytes | None", like: "str | None" = None) -> None:
    """Write or remove a file in one step. A link stays a link; the file keeps its owner and mode, or takes `like`'s."""
    real = os.path.realpath(path)
    if data is None:
        if os.path.exists(real):
            os.unlink(real)
        return
    access = {"owner": os.geteuid(), "group": os.getegid(), "mode": "0644"}
    if os.path.exists(like or real):
        found = os.stat(like or real)
        access = {"owner": found.st_uid, "group": found.st_gid, "mode": f"{found.st_mode & 0o7777:o}"}
    files.write(dict(access, path=real), data)


class Journal:
    """`edits` are in the order in which they were made. `stale` names the process of each daemon that predates them."""

    def __init__(self) -> None:
        self.found = contents(JOURNAL)
        saved = json.loads(self.found or b"{}")
        self.edits: list[dict[str, Any]] = saved.get("edits", [])
        self.created: list[str] = saved.get("created", [])
        self.stale: dict[str, str] = saved.get("stale", {})

    def forget(self, paths: "set[str]") -> None:
        self.edits = [edit for edit in self.edits if edit["path"] not in paths]
        self.created = [path for path in self.created if path not in paths]

    def save(self) -> None:
        state = {"edits": self.edits, "created": self.created, "stale": self.stale}
        replace(JOURNAL, json.dumps(state, indent=1).encode() if any(state.values()) else None)


class Editor:
    """Makes edits in memory, so that nothing is written unless every file can be read and edited."""

    def __init__(self, journal: Journal) -> None:
        self.changes: list[Change] = []
        self.found: dict[str, bytes | None] = {}
        self.undone: set[str] = set()
        self._journal = journal
        self._files: dict[str, Site | ExecutorCfg] = {}
        self._edited: list[str] = []
        self._unwanted: list[str] = []

    def _file(self, path: str) -> "Site | ExecutorCfg":
        if path not in self._files:
            self.found[path] = contents(path)
            self._files[path] = (Site if path.endswith(".xml") else ExecutorCfg)(path, self.found[path])
        return self._files[path]

    def _put(self, path: str, name: str, value: "str | None") -> None:
        file = self._file(path)
        before = file.get(name)
        file.put(name, value)
        self._edited.append(path)
        self.changes.append(Change(f"{name} in {path}", before, file.get(name)))

    def apply(self, settings: Iterable[Setting]) -> None:
        for path, name, value, joins in settings:
            before = self._file(path).get(name)
            member = None if joins is None else value
            if member:
                value = (before or joins or "").strip()
                value = value if member in items(value) else ",".join([*items(value), member])
            if (before or "").strip() == value.strip():
                continue
            self._put(path, name, value)
            self._note({"path": path, "name": name, "before": before, "after": value, "member": member})

    def _note(self, edit: "dict[str, Any]") -> None:
        journal, path = self._journal, edit["path"]
        if self.found[path] is None and path not in journal.created:
            journal.created.append(path)
        earlier = next((item for item in journal.edits if (item["path"], item["name"]) == (path, edit["name"])), None)
        if earlier:
            earlier["after"] = edit["after"]
        else:
            journal.edits.append(edit)

    def undo(self, suffix: str) -> None:
        """Undo the edits of files with that suffix. A value that somebody has changed since is theirs, and stays."""
        for edit in [edit for edit in reversed(self._journal.edits) if edit["path"].endswith(suffix)]:
            path, name = edit["path"], edit["name"]
            self.undone.add(path)
            now = self._file(path).get(name)
            if name == rules.CALCULATOR and self._other_resources(path):
                continue
            if now == edit["after"]:
                self._put(path, name, edit["before"])
            elif edit["member"] in items(now):
                self._put(path, name, ",".join(item for item in items(now) if item != edit["member"]) or None)
        self._unwanted = [path for path in self._journal.created if self._file(path).data in (EMPTY, b"")]

    def _other_resources(self, path: str) -> bool:
        """With any resource type beside memory and cores, the ResourceManager starts on no other calculator."""
        names = (os.path.join(os.path.dirname(path), name) for name in ("resource-types.xml", "yarn-site.xml"))
        return any(items(self._file(name).get(TYPES)) for name in names)

    def edited(self) -> Iterator["tuple[str, bytes | None]"]:
        """Each file that differs now, in the order of the edits. None stands for one to remove."""
        for path in dict.fromkeys(self._edited):
            yield path, None if path in self._unwanted else self._files[path].data

    def write(self, path: str, data: "bytes | None") -> None:
        if self.found[path] is not None and path not in self._journal.created:
            replace(path + files.SAVED_SUFFIX, self.found[path], like=path)
        replace(path, data)
