#!/usr/bin/python
"""Trains and evaluates a classifier."""

DOCUMENTATION = r"""
module: xgboost_train
short_description: Train an XGBoost classifier on Spark, and measure its accuracy
description:
  - Private to this collection. The options are the role's C(rapids_xgboost_*) arguments of the same names.
author: The gpufleet maintainers
options:
  source: {description: The text of C(Training.scala)., type: str, required: true}
  user: {description: Who submits the job., type: str}
  seconds: {description: The deadline., type: int, required: true}
  device: {description: What the model must be trained on., type: str, required: true}
  data: {description: CSV or Parquet to train on., type: str}
  eval_data: {description: CSV or Parquet to evaluate on., type: str}
  label: {description: The column to predict., type: str, required: true}
  features: {description: The columns to predict from., type: list, elements: str, default: []}
  rounds: {description: Boosting rounds., type: int, required: true}
  max_depth: {description: The depth of each tree., type: int, required: true}
  rows: {description: The size of generated data., type: int, required: true}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting
from ..module_utils._rapids.training import train


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **{name: {"required": True} for name in ("source", "device", "label")},
            **{name: {"type": "int", "required": True} for name in ("seconds", "rounds", "max_depth", "rows")},
            **{name: {} for name in ("user", "data", "eval_data")},
            "features": {"type": "list", "elements": "str", "default": []},
        }
    )
    with reporting(module):
        finish(module, train(module))


if __name__ == "__main__":
    main()
