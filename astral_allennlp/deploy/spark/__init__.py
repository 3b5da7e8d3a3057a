"""Tags a column of a Spark DataFrame. It needs the `spark` extra."""

from astral_allennlp.deploy.spark.dataframes import add_entities

__all__ = ["add_entities"]
