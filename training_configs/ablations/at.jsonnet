// ASTRAL's Table 3, "AT": the adversary, and no gated CNN.
(import '../lib/astral.libsonnet') { channels:: 0 }
