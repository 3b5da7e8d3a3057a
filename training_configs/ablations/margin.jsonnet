// He and Sun's F-Score Driven II loss in place of the CRF's likelihood, on English.
(import '../lib/astral.libsonnet') {
  model+: { type: 'astral_margin_tagger', cost: { type: 'integrated', kappa: 2, beta: 0.2 } },
}
