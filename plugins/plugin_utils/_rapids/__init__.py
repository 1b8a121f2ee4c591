"""The RAPIDS plugin, XGBoost and S3A on Spark: their jars, and the settings that GPU jobs run with."""
