"""ASTRAL (Wang et al., 2020): the gated CNN, the pooled memory and adversarial training."""
