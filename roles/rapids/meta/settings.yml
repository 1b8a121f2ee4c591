---
may_be_zero: [rapids_xgboost_max_depth]
# The plugin goes by it where no Spark is found.
borrows: {spark_version: spark}
