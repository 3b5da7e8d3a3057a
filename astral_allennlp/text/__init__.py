"""Documents and spans, and how raw text is split into words and sentences. No torch."""
