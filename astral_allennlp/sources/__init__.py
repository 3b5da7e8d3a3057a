"""From bytes to records: text files, JSON, tables, Parquet and folders. No labels, and no torch."""
