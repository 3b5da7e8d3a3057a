// ASTRAL's Table 3, "Basic": no gated CNN and no adversary.
(import '../lib/astral.libsonnet') { channels:: 0, adversary:: null }
