"""From bytes to records: JSON, tables, Parquet and folders. No torch."""
