import json
import tarfile
from copy import deepcopy
from unittest import mock

import pytest
import torch

import astral_allennlp
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.adversaries import Adversary
from astral_allennlp.training.inputs import TrainingData
from astral_allennlp.training.small_data.self_training import SelfTraining
from tests import ROOT

TINY = ROOT / "fixtures/tiny.jsonnet"
TRAIN = [f"so {name}/B-PER left" for name in ("Ana", "Bo", "Cy", "Di")]
TEXTS = ["so Bo sang", "so Di sang", "We met Flo in Lima today.", "and Gus went home"]


@pytest.fixture
def run(tiny_encoder, corpus, tmp_path_factory):
    data = corpus(
        train=TRAIN, dev=["we met Flo/B-PER in Lima today ."], test=["and Gus/B-PER went home"]
    )

    def train(unlabelled, **settings):
        folder = tmp_path_factory.mktemp("run")
        quick = {"encoder": tiny_encoder, "epochs": 1, "min_batches": 15, "folds": 0}
        astral_allennlp.train(data, folder, TINY, unlabelled=unlabelled, **quick | settings)
        return folder

    return train


def test_guesses_are_learned_under_the_adversary_but_never_on_dev_or_test(run, monkeypatch, capsys):
    guessed, attacks, guess, attack = [], [], SelfTraining.guess, Adversary.next_attack
    monkeypatch.setattr(SelfTraining, "guess", lambda *a: guessed.append(guess(*a)) or guessed[-1])
    monkeypatch.setattr(Adversary, "next_attack", lambda a: attacks.append(a) or attack(a))
    taught = torch.load(run(TEXTS, adversary=None) / "best.th")
    ((batch,),) = (each.batches for each in guessed)
    sentences = sorted(
        (f["sentence"].words, f["sentence"].spans[0].start) for f in batch["metadata"]
    )
    assert sentences == [(("so", "Bo", "sang"), 1), (("so", "Di", "sang"), 1)]
    assert len(attacks) == 15
    assert "2 sentences of the unlabelled text are also in" in capsys.readouterr().out
    alone = torch.load(run(None, adversary=None) / "best.th")
    assert not torch.equal(taught["emissions.weight"], alone["emissions.weight"])


def test_the_jsonnet_repeats_the_run_and_the_archive_names_no_path(run, allennlp, tmp_path_factory):
    pool = tmp_path_factory.mktemp("private") / "pool.csv"
    pool.write_text("id;Body\r\n" + "".join(f"{n};{text}\r\n" for n, text in enumerate(TEXTS)))
    first = run(pool, text_column="body", min_batches=2, folds=2)
    allennlp("train", first / "train.jsonnet", "-s", again := pool.parent / "again")
    torch.testing.assert_close(*(torch.load(each / "best.th") for each in (first, again)))
    with tarfile.open(first / "model.tar.gz") as archive:
        config = json.load(archive.extractfile("config.json"))
    assert config["trainer"]["self_training"]["unlabelled_data_path"] == ["pool.csv"]


def test_the_weights_kept_are_halfway_and_a_recovered_run_has_the_same(run, allennlp):
    quick = {"epochs": 2, "min_batches": 2}
    first = {}
    guess = SelfTraining.guess
    with mock.patch.object(
        SelfTraining, "guess", lambda *a: first.update(deepcopy(a[1].state_dict())) or guess(*a)
    ):
        folder = run(TEXTS, **quick)
    kept, latest = (torch.load(folder / name) for name in ("best.th", "model_state_e2_b0.th"))
    name = "emissions.weight"
    torch.testing.assert_close(kept[name], (first[name] + latest[name]) / 2)
    allennlp("train", folder / "train.jsonnet", "-s", folder, "--recover")
    torch.testing.assert_close(torch.load(folder / "best.th"), kept)


@pytest.mark.parametrize(
    ("unlabelled", "cause"),
    [
        (TEXTS[2:], "Every sentence of the unlabelled text is also in"),
        ([], "is empty"),
        ("nowhere", "nowhere"),
        (["missing.txt"], "missing.txt"),
        (["a.txt", {"text": "so Bo sang"}], "mixes paths with records"),
        ([{"id": 1}], "unlabelled.jsonl:1"),
    ],
)
def test_text_that_cannot_be_used_is_refused(run, unlabelled, cause):
    with pytest.raises(AstralError, match=cause):
        run(unlabelled)


def test_a_link_among_texts_does_not_make_them_paths(tmp_path):
    texts = [*TEXTS, "https://example.com/prices.csv"]
    inputs = TrainingData.gather(TINY, None, texts, tmp_path)
    (written,) = inputs.files.values()
    assert [json.loads(line)["text"] for line in written.splitlines()] == texts


def test_a_teacher_tags_the_text_in_place_of_a_first_model(run, tiny_archive, monkeypatch):
    text = "Amara Lindgren joined Northgate Robotics in Copenhagen."
    found = astral_allennlp.load(tiny_archive)(text).entities
    guessed, guess = [], SelfTraining.guess
    monkeypatch.setattr(SelfTraining, "guess", lambda *a: guessed.append(guess(*a)) or guessed[-1])
    monkeypatch.setattr(SelfTraining, "_own_answers", None)
    folder = run([text], unlabelled_teacher=tiny_archive, min_batches=2)
    (fields,) = guessed[0].batches[0]["metadata"]
    people = [(each.token_start, each.token_end) for each in found if each.label == "PER"]
    assert [(span.start, span.end) for span in fields["sentence"].spans] == people != []
    with tarfile.open(folder / "model.tar.gz") as archive:
        config = json.load(archive.extractfile("config.json"))
    assert config["trainer"]["self_training"]["teacher"] == "model.tar.gz"


def test_an_adversary_attacks_its_share_of_the_batches(run, monkeypatch):
    attacks, attack = [], Adversary.next_attack
    monkeypatch.setattr(Adversary, "next_attack", lambda a: attacks.append(a) or attack(a))
    adversary = {"type": "token", "embedded_epsilon": 0.01, "encoded_epsilon": 0, "every": 4}
    run(None, adversary=adversary, min_batches=60)
    assert 5 < len(attacks) < 30
