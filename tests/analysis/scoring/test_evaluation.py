import random

import pytest
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities
from sklearn.metrics import precision_recall_fscore_support

from astral_allennlp.analysis.scoring.alignment import align
from astral_allennlp.analysis.scoring.bootstrap import Bootstrap
from astral_allennlp.analysis.scoring.evaluation import evaluate
from astral_allennlp.analysis.scoring.inputs import read_inputs
from astral_allennlp.corpus.options import ReadOptions

TYPES = ["LOC", "PER", "creative-work"]


def evaluate_tags(folder, *files):
    for name, sentences in zip(["gold", "pred"], files, strict=True):
        blocks = ["".join(f"w{n} {tag}\n" for n, tag in enumerate(tags)) for tags in sentences]
        (folder / name).write_text("\n".join(blocks))
    inputs = read_inputs(folder / "gold", [folder / "pred"], ReadOptions(), ReadOptions())
    return evaluate(inputs.gold, inputs.predictions[0], Bootstrap.over(inputs.gold, 10))


def generate_tags(seed, prefixes):
    """Any tag may follow any other, so most sentences hold an ill-formed entity."""
    generator = random.Random(seed)
    tags = ["O"] * 4 + [f"{prefix}-{label}" for prefix in prefixes for label in TYPES]
    gold = [generator.choices(tags, k=generator.randint(1, 12)) for _ in range(30)]
    noisy = [[generator.choice([tag] * 30 + tags) for tag in row] for row in gold]
    return gold, noisy


def triple(score):
    return pytest.approx((score.precision, score.recall, score.f1))


@pytest.mark.parametrize("prefixes", ["I", "BI", "BIES"])
@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_seqeval_on_generated_tags(tmp_path, seed, prefixes):
    gold, predicted = generate_tags(seed, prefixes)
    result = evaluate_tags(tmp_path, gold, predicted)
    expected = classification_report(gold, predicted, output_dict=True, zero_division=0)
    assert list(result.types) == TYPES
    for name, score in {**result.types, "micro avg": result.overall}.items():
        row = expected[name]
        assert (row["precision"], row["recall"], row["f1-score"]) == triple(score)
        assert row["support"] == score.gold
    assert result.macro_f1 == pytest.approx(expected["macro avg"]["f1-score"])


@pytest.mark.parametrize("seed", range(5))
def test_per_word_scores_equal_scikit_learns_over_bio_tags(tmp_path, seed):
    def well_formed(sentences):
        flat = []
        for row in sentences:
            tags = ["O"] * len(row)
            for label, first, last in get_entities(row):
                tags[first : last + 1] = [f"B-{label}"] + [f"I-{label}"] * (last - first)
            flat += tags
        return flat

    gold, predicted = generate_tags(seed, "BI")
    labels = [f"{prefix}-{label}" for prefix in "BI" for label in TYPES]
    expected = precision_recall_fscore_support(
        well_formed(gold), well_formed(predicted), labels=labels, average="micro"
    )
    assert expected[:3] == triple(evaluate_tags(tmp_path, gold, predicted).per_word)


def test_named_and_nominal_types_are_also_scored_as_groups(evaluation):
    result = evaluation(
        "[a|PER.NAM] [b|LOC.NAM] [c|PER.NOM]", "[a|PER.NAM] [b|LOC.NOM] [c|PER.NOM]"
    )
    assert triple(result.groups["named"]) == (1, 1 / 2, 2 / 3)
    assert triple(result.groups["nominal"]) == (1 / 2, 1, 2 / 3)
    assert not evaluation("[a|PER]", "[a|PER]").groups


def test_an_entity_is_seen_if_training_has_its_text_as_an_entity(evaluation):
    result = evaluation(
        "[New York|LOC] [Lima|LOC] [Oslo|LOC] [LIMA|LOC] [Bo|PER]",
        "[New York|LOC] [Lima|LOC] [Oslo|LOC] LIMA [Bo|LOC]",
        train="[New York|ORG] [Lima|LOC] Oslo",
    )
    counts = {name: (score.correct, score.gold) for name, score in result.novelty.items()}
    assert counts == {"seen": (2, 2), "unseen": (1, 3)}


def test_a_type_on_one_side_only_scores_zero(evaluation):
    result = evaluation("[Ana|PER] left", "[Ana|person] left")
    assert {label: score.f1 for label, score in result.types.items()} == {"PER": 0, "person": 0}


def test_files_without_entities_score_zero(transcript):
    gold = transcript("no names here")
    result = evaluate(gold, align(gold, gold), Bootstrap.over(gold, 10))
    assert (result.overall.f1, result.macro_f1, result.overall.intervals.f1) == (0, 0, (0, 1))
