"""The words that show a text to be English, with no need to run the identifier."""

from string import ascii_lowercase

from astral_allennlp.text.sentences.function_words import NAME_PARTICLES, word_set

_COMMON = word_set(
    """
    able about above account across actually add added address after again against ago almost along
    already always amazing among amount and another answer any anyone anything anyway are around ask
    asked available away awesome back beautiful became because become been before began being
    believe below best better between big birthday black blue body book books born both bought boy
    boys bring broken brother building built business but buy call called came can cannot care
    change check child children city clear close closed cold come comes coming comment company could
    country cute daily dark day days dead death did different does dog doing done down dream drink
    drive during each early easy eat either else enough especially even evening ever every everyone
    everything eyes face fact family father feel feeling few fight finally find fire first five
    follow following food for forget forward found four free friend friends from front fuck fucking
    full fun funny future game games gave get gets getting girl girls give given glad goes going
    gone good got government great green group guess guy guys had hair half happen happened happy
    hard has hate have having head health hear heard heart held hello help here high him his history
    hit home hope hour hours house how however huge human idea if important including information
    inside instead into is issue it its just keep kids knew know known knows large last late later
    law learn least leave left less life light like liked line listen little live lives living long
    look looked looking looks lose lost lots love loved loves low made make makes making many matter
    may maybe mean means meet meeting member members might minutes miss money month months more
    morning most mother move movie much music must my myself near need needed needs never new news
    next nice night nobody north not nothing now number of off often oh old once one only open
    opened order other others our out outside own paid party pay people phone picture place play
    played player players playing please point police power pretty probably problem put question
    quite rather read ready real really reason received remember report reported right room round
    run running said sale same saw say saying says school season second see seems seen send sent
    shall she shit short shot should show shows side since sister six sleep small some someone
    something song songs soon sorry sound sounds south speak start started stay still stop store
    story street strong stuff stupid such support sure take taken takes taking talk talking teacher
    team tell than thank thanks that the their them then there these they thing things think third
    this those though thought three through time times tired to today together told tomorrow tonight
    too took toward town tried true truth try trying turn two understand until up upon us use used
    using very view voice wait waiting walk want wanted wants watch watching water way wear week
    weekend weeks welcome well went were west what when where whether which while white who whole
    whom whose why wife win wish with within without woman women won word words work worked working
    works world worst worth would wow write wrong wrote yeah year years yes yesterday yet you young
    your yourself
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
