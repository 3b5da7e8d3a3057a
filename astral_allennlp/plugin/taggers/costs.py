"""The costs that a margin tagger's config can choose from."""

from allennlp.common import Registrable

from astral_allennlp.core.he_sun.costs import Cost
from astral_allennlp.errors import AstralError


class MarginCost(Registrable):
    """By how much gold must beat a wrong path."""

    def __init__(self, hamming: float, f_score: float) -> None:
        try:
            self.weights = Cost(hamming, f_score)
        except ValueError as error:
            raise AstralError(f"The cost's kappa or beta is wrong: {error}") from error


@MarginCost.register("hamming")
class HammingCost(MarginCost):
    """Registered as `hamming`: κ for each wrong tag (eq. 3), the paper's MMNN."""

    def __init__(self, kappa: float = 0.2) -> None:
        super().__init__(hamming=kappa, f_score=0)


@MarginCost.register("f_score")
class FScoreCost(MarginCost):
    """Registered as `f_score`: κ(1 − F) (eq. 5), the paper's F-Score Driven I."""

    def __init__(self, kappa: float = 0.2) -> None:
        super().__init__(hamming=0, f_score=kappa)


@MarginCost.register("integrated")
class IntegratedCost(MarginCost):
    """Registered as `integrated`: κ(1 − F), and βκ for each wrong tag (eq. 6), or Driven II."""

    def __init__(self, kappa: float = 0.2, beta: float = 0.2) -> None:
        super().__init__(hamming=beta * kappa, f_score=kappa)
