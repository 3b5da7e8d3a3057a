"""The small words that show where a sentence begins, and whether a line is running text."""


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


#: Words that need another after them, so that no sentence or item of a list ends with one.
CONNECTIVES = word_set(
    """
    a about after against an and as at because before between but by during for from if in into its
    my of on or our than that the their to under until when where whether which while whose with
    your
    """
)
#: Pronouns and auxiliary verbs, which a clause has and a heading or a name does not.
CLAUSE_WORDS = word_set(
    """
    am are be been could did does had has have he her him his i is it me said says she should them
    there these they this those was we were would you
    """
)
#: Lower-case words that are found inside names, in English and its neighbours.
NAME_PARTICLES = word_set(
    """
    af al and av bin da das de degli dei del della den der des di do dos du e el en et for für ibn
    la las le los of og on the ten ter und upon van von y zu
    """
)

_OTHER_OPENERS = word_set("also although how however meanwhile now please since so then what why")
#: With their capital, words that begin a sentence far more often than they continue a name.
SENTENCE_OPENERS = frozenset(map(str.title, CONNECTIVES | CLAUSE_WORDS | _OTHER_OPENERS))
