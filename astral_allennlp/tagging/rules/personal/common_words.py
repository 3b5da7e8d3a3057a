"""The words that hold English sentences together, and which are in no one's name or password."""

_WORDS = """
a about above after again against all almost already also always am an and another any anyone
anything are around as ask at back be because been before being below between both but by call
came can cannot cant come could couldnt dear did didnt does doesnt doing done dont down during each
either else even ever every everyone few for forward from further get gets go goes going got had
has hasnt have havent having he hello her here hers hey hi him his how however i if im in into is
isnt it its ive just last least less let like many me might more most much must my need never next
no nor not nothing now of off often ok okay on once one only onto or other our ours out over own
per please pls quite rather really regards said same say says see send sent shall she should
shouldnt since so some someone something sorry still such tell than thank thanks that thats the
their theirs them then there these they this those though through thx to today told tomorrow too
under unless until up upon us use used very want was wasnt we were werent what whats when where
whether which while who whom whose why with within without wont would wouldnt yes yesterday yet
you your yours
"""
COMMON_WORDS = frozenset(_WORDS.split())
