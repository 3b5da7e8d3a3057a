"""The words that show a text to be English, with no need to run the identifier."""

from string import ascii_lowercase

from astral_allennlp.text.sentences.function_words import NAME_PARTICLES, word_set

_COMMON = word_set(
    """
    about above after again against ago almost along already always and another any anyone anything
    are around ask asked away back became because become been before began being below best better
    between big birthday both bring business but buy call called came can cannot change check
    children city come comes coming company could country day days did does doing done down during
    each early either enough even ever every everyone everything family feel feeling few find first
    follow following for found four free friend friends from full fun game gave get gets getting
    give given goes going gone good got great group had half happy hard has have having hear heard
    hello help here high him his home hope hours house how however if into is it its just keep knew
    know known last later least leave left less life like little live lives long look looking looks
    lost love made make makes making many may maybe might money month months more morning most much
    must my myself near need needs never new news next nice night not nothing now number of off
    often old once one only open order other others our out own people phone place play please
    pretty put read ready real really right said same saw say says school second see seen send sent
    shall she should show since small some someone something soon sorry start started still such
    sure take taken talk tell than thank thanks that the their them then there these they thing
    things think third this those though thought three through time times to today together told
    tomorrow tonight too took toward try trying two until up upon us use used very wait want wanted
    watch watching way week weekend weeks well went were what when where whether which while who
    whole whom whose why win with within without woman women won work working works world would
    write wrote year years yes yesterday yet you young your
    's 'm 're 've 'll n't ’s ’m ’re ’ve ’ll n’t can't didn't don't i'm it's that's
    cant didnt dont gonna gotta lol nt omg thats wanna
    """
)
#: Common in English, and in a neighbouring language too.
SHARED_WORDS = word_set(
    "a all also am an as at be by do go he her i in man me no on or over so under was we will"
)

#: In each case that a text may write them in.
ENGLISH_WORDS = frozenset(
    form for word in _COMMON for form in (word, word.capitalize(), word.upper())
)
#: Lower-case words that are no sign of any language. English text has `van` and `de` in names.
NEUTRAL_WORDS = (SHARED_WORDS | NAME_PARTICLES | set(ascii_lowercase)) - ENGLISH_WORDS
