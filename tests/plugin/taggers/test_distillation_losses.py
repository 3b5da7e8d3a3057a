from math import nan

import torch

from astral_allennlp.plugin.taggers.distillation import TARGET_EMISSIONS, distillation_losses

METADATA = [{}, {TARGET_EMISSIONS: torch.tensor([[1, 3], [nan, 2], [nan, nan]]).half()}]


def test_a_sentence_adds_its_words_mean_squared_changes_and_nan_is_free():
    (loss,) = distillation_losses(torch.zeros(2, 4, 2), METADATA)
    assert loss.item() == ((1 + 9) / 2 + 4) / len(METADATA)


def test_targets_on_the_cpu_follow_the_emissions_to_their_device():
    (loss,) = distillation_losses(torch.zeros(2, 4, 2, device="meta"), METADATA)
    assert loss.is_meta
