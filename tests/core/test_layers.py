import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from astral_allennlp.core.astral.gated_cnn import GatedCnn
from astral_allennlp.core.bilstm import BiLstm
from astral_allennlp.text.casing import FLAGS, casing_flags, restore_case

LENGTHS = torch.tensor([6, 1, 4])
MASK = torch.arange(6) < LENGTHS.unsqueeze(1)


@pytest.fixture
def inputs():
    """Padding is as noisy as the rest, as it is after a real embedder."""
    torch.manual_seed(0)
    return torch.randn(3, 6, 5)


@pytest.mark.parametrize("window", [3, 5, 7])
def test_gated_cnn_follows_the_equations_on_each_sentence_alone(inputs, window):
    cnn = GatedCnn(5, 4, window)
    outputs = cnn(inputs, MASK)
    for row, length in enumerate(LENGTHS.tolist()):
        for t in range(length):
            convolved = cnn.convolution.bias + sum(
                cnn.convolution.weight[:, :, k] @ inputs[row, t + k - window // 2]
                for k in range(window)
                if 0 <= t + k - window // 2 < length
            )
            value, gate = cnn.value_and_gate(convolved).chunk(2)
            expected = torch.cat([inputs[row, t], value * gate.sigmoid()])
            torch.testing.assert_close(outputs[row, t], expected)
    assert not outputs[~MASK].any()


def test_gated_cnn_refuses_a_window_with_no_centre():
    with pytest.raises(ValueError, match="odd"):
        GatedCnn(5, 4, 4)


def test_bilstm_equals_torchs_packed_one(inputs):
    ours = BiLstm(5, 4)
    theirs = torch.nn.LSTM(5, 4, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": w for name, w in ours.leftwards.state_dict().items()}
    theirs.load_state_dict({**ours.rightwards.state_dict(), **backwards})
    packed = pack_padded_sequence(inputs, LENGTHS, batch_first=True, enforce_sorted=False)
    expected, _ = pad_packed_sequence(theirs(packed)[0], batch_first=True)
    torch.testing.assert_close(ours(inputs, MASK), expected)


@pytest.mark.parametrize(
    ("word", "flags"),
    [
        ("élan", {"all-lower"}),
        ("Łódź", {"upper-first"}),
        ("McCoy", {"upper-first", "upper-not-first"}),
        ("iPhone", {"upper-not-first"}),
        ("3.14", {"numeric"}),
        ("٣", {"numeric"}),
        ("4th", {"all-lower"}),
        ("--", {"no-alpha-num"}),
        ("北京", set()),
    ],
)
def test_casing_flags_hold_in_any_script(word, flags):
    assert {name for name, holds in zip(FLAGS, casing_flags(word), strict=True) if holds} == flags


def test_a_headline_takes_its_case_from_the_rest_of_its_document():
    body = ["The", "UN", "met", "the", "press", "in", "the", "rain", "with", "McCoy"]
    headline = ["THE", "UN", "MET", "MCCOY", "'S", "NEW-FOUND", "ALLY", "2"]
    expected = ["the", "UN", "met", "McCoy", "'s", "New-Found", "Ally", "2"]
    assert restore_case([headline, body]) == expected + body


@pytest.mark.parametrize("gain", [0, 0.5])
def test_a_normalised_gated_cnn_has_its_gain_as_its_size_however_large_its_input(inputs, gain):
    gated = GatedCnn(5, 16, initial_gain=gain)(1000 * inputs, MASK)[..., 5:]
    sizes = gated[MASK].square().mean(1).sqrt()
    torch.testing.assert_close(sizes, torch.full_like(sizes, gain))
    assert not gated[~MASK].any()


def test_off_a_cpu_the_lstm_is_kept_from_autocast_which_would_choose_float16():
    lstm, seen = BiLstm(4, 3).to("meta"), []
    for direction in lstm.children():
        direction.register_forward_pre_hook(
            lambda _, inputs: seen.append((inputs[0].dtype, torch.is_autocast_enabled("cuda")))
        )
    inputs = torch.zeros(2, 5, 4, dtype=torch.bfloat16, device="meta")
    torch.set_autocast_enabled("cuda", True)  # `torch.autocast` would decline, with no GPU
    try:
        lstm(inputs, torch.ones(2, 5, dtype=torch.bool, device="meta"))
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert seen == [(torch.float32, False)] * 2
