"""The CUDA project that both hosts and Kubernetes pods give to users."""

from __future__ import annotations

from .._core.layout import ROOT

FOLDER = ROOT / "roles/cuda_workspace/files/layout"


def workspace_files() -> dict[str, str]:
    """Each file's text, by its path within a workspace."""
    paths = sorted(path for path in FOLDER.rglob("*") if path.is_file())
    return {path.relative_to(FOLDER).as_posix(): path.read_text(encoding="utf-8") for path in paths}
