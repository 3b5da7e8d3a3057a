"""What the language `any` adds to the rules for words: other scripts' marks, and affixes on names.

An entity is whole words, so a particle must come off for the name to be found without it. A cut in
the wrong place costs little, since a model can tag both parts.
"""

#: The tokeniser's language for text that may be in any language, or in several.
ANY_LANGUAGE = "any"

_KOREAN_CASE = (
    "에서부터|으로부터|로부터|에게서|한테서|으로서|으로써|에게|한테|에서|께서|으로|로서|부터|까지"
    "|처럼|보다|마저|조차|이랑|이나|에|로|와|과|만|께|랑"
)
_KOREAN_LAST = (
    "이었다|입니다|이라고|이라는|이에요|이다|였다|라고|라는|예요|이며|이고|이자"
    "|은|는|이|가|을|를|의|도"
)
_KOREAN_PARTICLES = rf"(?:(?:{_KOREAN_CASE})(?:은|는|의|도|만)?|{_KOREAN_LAST})"

#: Each of these is a word wherever it stands.
WHOLE_WORDS_OF_ANY_LANGUAGE = (
    # The commas and full stops of other scripts, such as `،` and `।`, and Hebrew's hyphen.
    r"[[\p{Terminal_Punctuation}--\p{ASCII}]·־„‚]",
    # Even an abbreviation's full stop, since it may also end the sentence.
    r"\.{3,}|\.(?!\w)|(?<=\p{M}):",
    # Korean particles, as in `서울에서`, and what follows a person's name, as in `김모씨`.
    rf"(?:(?<=\p{{Hangul}})[씨님]|(?<=\b\p{{Hangul}})(?:모씨?|군|양)){_KOREAN_PARTICLES}?\b",
    rf"(?<=\w\p{{Hangul}}|[^\p{{Hangul}}]){_KOREAN_PARTICLES}\b",
    # Korean often has no space after a mark.
    r"(?<=\p{Hangul})(?:\.+|[\p{P}\p{S}])|(?:\.+|[\p{P}\p{S}])(?=\p{Hangul})",
    # An elided article or preposition, as in `l'Italie` and `dell'Eni`.
    r"(?<![\w\-])(?:[CDJLMNScdjlmnst]|[Qq]u|(?i:(?:de|a|ne|su|da)ll))['’](?=\p{L}{2})",
    # An ending after an apostrophe, as in `Ankara'da`. Ukrainian has that mark inside words.
    r"(?<=[\p{Latin}\d.])['’][\p{Latin}&&\p{Ll}]++\b",
    # An Arabic or Hebrew prefix on a foreign name or a number, as in `ב-Google`.
    r"(?<!\w)[\p{Arabic}\p{Hebrew}ـ]{1,4}+-?(?=[\p{Latin}0-9])",
)
