// ASTRAL's Table 3, "GC": the gated CNNs, and no adversary.
(import '../lib/astral.libsonnet') { adversary:: null }
