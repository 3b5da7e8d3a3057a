"""A batched linear chain: its partition function, marginals and best paths. Start at `chain`."""
