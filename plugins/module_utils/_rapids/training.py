"""Trains and evaluates a model with the XGBoost that the role `rapids` installed."""

import re
from typing import Any

from .._core.proof import Proof
from .._core.report import Problem, Refusal, result
from .paths import description
from .shell import error_in, marked, run_script, submitter

UNREADABLE = re.compile(r"FileNotFound|PATH_NOT_FOUND|Path does not exist|Permission denied|AccessDenied")
REACH = "A file must be at that path on this host and on every worker, and readable by the user that runs executors."


class _Training(Proof):
    def failed(self, why: str) -> Refusal:
        remedy = REACH if UNREADABLE.search(why) else "No model was trained."
        return Refusal(Problem("training_failed", f"The training {why}", remedy))


def location(text: "str | None") -> "str | None":
    """As Spark must be given it: on YARN a bare path would be one in HDFS, and only S3A is installed for S3."""
    text = (text or "").strip()
    if not text or re.match(r"[A-Za-z][\w+.-]*:/", text):
        return re.sub(r"^s3n?://", "s3a://", text) or None
    if not text.startswith("/"):
        remedy = "Give a full path on the cluster's hosts, or a URL such as s3a://bucket/key."
        raise Refusal(Problem("inventory_xgboost_data", f"{text} is a relative path.", remedy))
    return f"file://{text}"


def train(module: Any) -> "dict[str, Any]":
    asked, installed = module.params, description().get("training")
    if not installed:
        remedy = "Set rapids_xgboost to true for the cluster's hosts, and run site.yml."
        raise Refusal(Problem("xgboost_missing", "XGBoost is not set up on this host.", remedy))
    if asked["device"] not in ("auto", installed["device"]):
        cause = "XGBoost is set up for the {}, not the {}.".format(installed["device"].upper(), asked["device"].upper())
        raise Refusal(Problem("xgboost_device", cause, "Run site.yml with this rapids_xgboost_device first."))
    small = [name for name in ("rounds", "max_depth", "rows") if asked[name] < 1]
    if small:
        raise Refusal(Problem("inventory_value", f"rapids_xgboost_{small[0]} is below 1.", "Give a positive number."))

    settings = {
        **{name: asked[name] for name in ("label", "rounds", "max_depth", "rows")},
        **{name: location(asked[name]) for name in ("data", "eval_data")},
        **{name: installed[name] for name in ("device", "version", "workers")},
        "features": "\n".join(asked["features"]),
    }
    job = _Training("xgboost", submitter(module, asked["user"] or installed["user"]), asked["seconds"])
    said = run_script(job, installed["command"], "Training", asked["source"], settings)
    if not marked(said, "workers"):
        raise job.failed(f"failed: {error_in(said)}\n")
    found = {
        "device": installed["device"],
        "accuracy": round(float(marked(said, "accuracy")[0]), 4),
        "seconds": round(float(marked(said, "seconds")[0]), 1),
        "evaluated_rows": int(marked(said, "rows")[0]),
        "workers": int(marked(said, "workers")[0]),
    }
    note = "XGBoost trained on {workers} {0} worker(s) in {seconds} s. Accuracy: {accuracy} on {evaluated_rows} rows."
    return result(notes=[note.format(installed["device"].upper(), **found)], training=found)
