"""How far compressed input, be it a corpus or a model archive, may expand."""

MOST_EXPANSION = 200
# Small files are exempt: a toy corpus repeats itself, and costs nothing.
_ALWAYS_EXPANDED = 16 << 20


def most_unpacked(packed: int) -> int:
    """Both in bytes."""
    return max(_ALWAYS_EXPANDED, MOST_EXPANSION * packed)
