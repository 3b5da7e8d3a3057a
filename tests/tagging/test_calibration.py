import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from astral_allennlp.analysis.scoring.calibration import calibration_error
from astral_allennlp.archive.manifest import Calibrator, Manifest
from astral_allennlp.tagging.calibration import calibrated_score, fit_calibrator
from astral_allennlp.tagging.options import TaggingOptions
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Sentence, Span

TEXT = "John Wells of Bank of Peru met Tiko in Oslo"


def fit(scores, correct, labels=None):
    labels = ["PER"] * len(scores) if labels is None else labels
    spans = [Span(0, 1, label, score) for label, score in zip(labels, scores, strict=True)]
    gold = [
        Sentence(("a",), (s,) if right else ()) for s, right in zip(spans, correct, strict=True)
    ]
    return fit_calibrator(gold, [[span] for span in spans])


def apply(calibrator, scores, label="PER"):
    return np.array([calibrated_score(calibrator, Span(0, 1, label, score)) for score in scores])


def overconfident(random, size):
    """Log-odds that are five times too large. In float32, a third of these scores would be 1."""
    log_odds = random.uniform(0, 25, size)
    return expit(log_odds), random.random(size) < expit(log_odds / 5 - 0.5)


def test_with_much_data_the_fit_is_plain_logistic_regression():
    scores, correct = overconfident(np.random.default_rng(0), 5000)
    features = np.arcsinh(logit(scores) / 3)[:, None]
    expected = LogisticRegression(C=1e6).fit(features, correct).predict_proba(features)[:, 1]
    assert apply(fit(scores, correct), scores) == pytest.approx(expected, abs=0.02)


def test_a_hundred_entities_take_away_most_of_the_error_on_new_ones():
    random = np.random.default_rng(0)
    scores, correct = overconfident(random, 2000)

    def error(scores):
        spans = [Span(i, i + 1, "PER", score) for i, score in enumerate(scores)]
        gold = [span for span, right in zip(spans, correct, strict=True) if right]
        return calibration_error(gold, spans).expected_calibration_error

    errors = [error(apply(fit(*overconfident(random, 100)), scores)) for _ in range(10)]
    assert np.mean(errors) < error(scores) / 2


@pytest.mark.parametrize(
    "correct", [[True] * 30, [False] * 30, [True] * 15 + [False] * 15], ids=["all", "none", "low"]
)
def test_whatever_is_right_the_curve_rises_and_claims_no_certainty(correct):
    calibrator = fit(expit(np.linspace(0, 25, 30)), correct)
    scores = apply(calibrator, [0, 0.2, 0.9, 1 - 1e-8, 1])
    assert (np.diff(scores) >= 0).all() and scores[0] < scores[-1] < 1


def test_a_type_that_is_always_wrong_does_not_drag_down_the_others():
    scores, correct = overconfident(np.random.default_rng(0), 1000)
    mixed = fit([*scores, *scores], [*correct, *[False] * 1000], ["PER"] * 1000 + ["DATE"] * 1000)
    assert apply(mixed, scores).mean() == pytest.approx(correct.mean(), abs=0.01)
    assert apply(mixed, scores, "DATE").max() < 0.02


def test_only_what_the_labels_can_judge_is_fitted():
    found = [Span(0, 1, "PER", 0.9), Span(1, 2, "LOC", 0.9), Span(2, 3, "PER", 0.9)]
    partial = Sentence(
        ("Ana", "Lima", "Bo"), (found[0],), unknown=frozenset({2}), known_types=frozenset({"PER"})
    )
    assert fit_calibrator([partial] * 10, [found] * 10) == fit([0.9] * 10, [True] * 10)
    assert fit_calibrator([partial] * 9, [found] * 9) is None
    assert fit_calibrator([], []) is None


@pytest.fixture
def calibrated(build):
    """Over the backend of `build`, whose people score 0.9, places 0.8 and organisations 0.6."""
    backend = build().backend
    manifest = Manifest(
        backend.labels,
        backend.tokeniser,
        calibration=Calibrator(0.5, -0.2, {"LOC": 0.1}, entities=100),
        thresholds={"PER": 0.99, "ORG": 0.99},
    )
    return lambda **options: Tagger(backend, TaggingOptions.from_keywords(**options), manifest)


def test_calibration_changes_the_scores_and_not_the_entities(build, calibrated, found):
    result = calibrated(threshold=0)(TEXT)
    assert found(result) == found(build()(TEXT))
    expected = expit(0.5 * 3 * np.arcsinh(logit([0.9, 0.6, 0.8]) / 3) - 0.2 + [0, 0, 0.1])
    assert [entity.score for entity in result.entities] == expected.round(4).tolist()


@pytest.mark.parametrize(
    ("threshold", "labels"),
    [
        (None, ["LOC"]),
        ({}, ["LOC"]),
        (0.0, ["PER", "ORG", "LOC"]),
        (0.52, ["PER", "LOC"]),
        ({"ORG": 0}, ["ORG", "LOC"]),
        ({"*": 0, "LOC": 0.7}, ["PER", "ORG"]),
    ],
)
def test_a_given_threshold_replaces_the_stored_one(calibrated, threshold, labels):
    assert [entity.label for entity in calibrated(threshold=threshold)(TEXT).entities] == labels


def test_an_entity_meets_a_threshold_of_the_score_that_it_shows(calibrated):
    for entity in calibrated(threshold=0)(TEXT).entities:
        assert entity in calibrated(threshold=entity.score)(TEXT).entities


@pytest.mark.parametrize("threshold", [None, 0, 0.7])
def test_redaction_is_the_same_however_the_model_was_calibrated(build, calibrated, threshold):
    options = {"redact": True, "threshold": threshold}
    result = calibrated(**options)(TEXT)
    assert result == build(**options)(TEXT)
    assert result.text.startswith("[PER] of ")


def test_a_rules_match_keeps_its_score_of_1(calibrated, tmp_path):
    (tmp_path / "rules.csv").write_text("label,pattern\nPER,Tiko\n")
    tiko, _ = calibrated(rules=tmp_path / "rules.csv")(TEXT).entities
    assert (tiko.text, tiko.score) == ("Tiko", 1)
