// ASTRAL's Table 3, "ATGC": gated CNNs that are not normalised, and the adversary on every batch.
import '../lib/astral.libsonnet'
