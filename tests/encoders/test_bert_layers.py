import pytest
import torch
from transformers import AutoConfig, AutoModel

from astral_allennlp.encoders.bert_layers import Padded, hidden_states


@pytest.mark.parametrize("kind", ["bert", "camembert", "roberta", "xlm-roberta", "electra"])
@torch.no_grad()
def test_batches_run_together_give_what_transformers_gives_for_each(kind):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=50, num_hidden_layers=2, **sizes)
    network = AutoModel.from_config(config).eval()
    batches = [
        Padded(torch.randint(3, 50, (len(real), n)), (torch.arange(n) < real[:, None]).long())
        for n, real in [(8, torch.tensor([3, 7])), (16, torch.tensor([9, 15, 12]))]
    ]
    for batch, layers in zip(batches, hidden_states(network, batches), strict=True):
        alone = network(input_ids=batch.ids, attention_mask=batch.mask, output_hidden_states=True)
        torch.testing.assert_close(layers, torch.stack(alone.hidden_states[1:]))
