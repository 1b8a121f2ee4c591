"""Runs a Scala script in spark-shell, and reads the lines that it marks."""

import re
from pathlib import Path
from typing import Any, Mapping, Sequence

from .._core.collectors import accounts
from .._core.proof import Proof
from .._core.report import Problem, Refusal
from .._yarn_gpu.account import login_user

# The shell goes on after an error, so the script ends it. The innermost cause is printed last, where it is shown.
ENDING = """
try { %s.run(spark); spark.stop(); sys.exit(0) } catch { case error: Throwable =>
  spark.stop()
  println("\\ngpufleet-error " + Iterator.iterate(error)(_.getCause).takeWhile(_ != null).toList.last)
  sys.exit(0) }
"""
# A login shell, since Hadoop's and Java's variables are often set in a profile.
START = ["/bin/bash", "--login", "-c", 'cd "$0" && echo :load job.scala | exec "$@"']


def submitter(module: Any, name: "str | None") -> str:
    name = name or login_user()
    if accounts.collect(module, [name])[name] is None:
        raise Refusal(Problem("unknown_user", f"This host has no user {name}.", "Set rapids_proof_user."))
    return name


def run_script(proof: Proof, command: Sequence[str], name: str, source: str, settings: Mapping[str, Any]) -> str:
    """Call `run` of the object `name`. The script finds each setting as a variable, so that text stays text."""
    environment = {f"GPUFLEET_{key.upper()}": "" if value is None else str(value) for key, value in settings.items()}
    with proof.folder() as folder:
        Path(folder, "job.scala").write_text(source + ENDING % name, encoding="utf-8")
        Path(folder, "job.scala").chmod(0o644)
        return proof.run([*START, folder, *command], folder, environment)


def marked(said: str, key: str) -> "list[str]":
    return re.findall(rf"^gpufleet-{key} (.*)$", said, re.MULTILINE)


def error_in(said: str) -> str:
    """Why a script ended without its result."""
    _, found, error = said.rpartition("\ngpufleet-error ")
    return error.replace("java.lang.IllegalArgumentException: ", "").strip()[:1500] if found else said.strip()[-3000:]
