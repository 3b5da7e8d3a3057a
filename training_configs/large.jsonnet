// ASTRAL over frozen roberta-large: the most accurate config for a CPU.
(import 'lib/astral.libsonnet') {
  default_encoder:: 'FacebookAI/roberta-large',
  adversary:: null,
}
