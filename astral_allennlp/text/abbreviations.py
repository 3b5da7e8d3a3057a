"""Recognises shortened words: those that end in a full stop, and those written in capitals."""

import re

from astral_allennlp.text.sentences.function_words import word_set

_TITLES = word_set(
    """
    adm amb asst atty brig capt cdr cmdr col comdr cpl det dr drs fr ft gen gov hon insp lieut lt
    maj messrs mlle mme mr mrs ms msgr mt mts pfc pres prof profs pvt rep reps rev revd rt sen sens
    sgt spc sra srta ste supt
    """
)

# These are no ordinary word or name, so they are abbreviations in any letter case.
_ABBREVIATIONS = word_set(
    """
    acad approx assn assoc asst atty ave bhd bldg blvd bros capt cdr cmdr comdr corp cpl ctr dept
    dist dr drs esq govt hosp hwy inc insp inst intl jr lieut lt ltd ltda messrs mfg mgmt mlle mme
    mr mrs msgr natl pkwy prof profs pte pty pvt revd sdn sgt sr st supt univ vs
    """
)
# These are abbreviations only with a capital: `Brig.` is, and `brig.` is not.
_CAPITALISED_ABBREVIATIONS = _TITLES | word_set(
    """
    agric appl benj biol chas cie comm conf dep dir div econ educ elec engr exec fdn geo geol inds
    jct mgr natn phys pl proc prov pt publ rd robt sch sci secy soc sq sta sto tel thos twp vol vols
    wm
    """
)

#: Abbreviations that are words or names too. Their full stop is left as a word of its own.
ALSO_WORDS = word_set(
    """
    Admin Adv Amer Arch Auth Bus Cal Cath Cent Chem Coll Com Comp Cong Dem Dev Eng Ent Env Fed Fin
    Found Hist Ind Info Ing Ins Int Inv Lab Lib Math Med Mem Metro Min Mol Mun Mus Nat Op Org Pharm
    Pol Pub Reg Res Sec Serv Stat Sup Sys Tech Tex Trans
    """
)
#: In lower case, the abbreviations that lead on to a name or a number, and so end no sentence.
BEFORE_NAMES = _TITLES | word_set("cf e.g i.e viz vs")
BEFORE_NUMBERS = word_set("al apt art ca ch chap div eq est ext fig figs no nr para pp sec tel vol")
#: The words that follow a company's name, and never begin a sentence.
COMPANY_FORMS = word_set("Bhd Co Corp GmbH Inc LLC LLP Ltd Magazine PLC Plc Pte Pty Pvt")

#: Names that end in a mark which would otherwise end the sentence.
EXCLAIMED_NAMES = word_set(
    "E! Guess? Ho! Jeopardy! Joomla! Kahoot! Mia! Panic! Wham! YAHOO! Yahoo! Yum! yahoo!"
)

# Acronyms that could be read aloud as words, so that their spelling does not give them away.
_ACRONYMS = word_set(
    """
    AA AB AC ACLU ADB AEK AFL AG AI AIDS AIG AMD ANC ANSI AOL AP APEC API ASCII ASEAN ASX AWS BAE
    BAFTA BRICS CARICOM CEO CERN CIA CIO COO COVID CPU DARPA DEA DOJ EA EC ECB ECOWAS EEC EPA ESA
    ETA EU EUR FA FAA FAO FAQ FARC FEMA FIA FIBA FIDE FIFA GATT GE GOP GPU HIV IAAF IAEA IATA ICANN
    ICAO IEA IEEE II III ILO IOC IP IPO IQ IRA IRS ISIL ISIS ISO ISP ISRO ISS ITU IV IX MEP MIT
    NAACP NAFTA NASA NASCAR NASDAQ NATO NEC NIH NIST NOAA NY NYC NYSE NYU OAS OAU OBE OECD OPEC OS
    OSCE OSHA PLO RAF SA SARS SAS SEC SUV TASS UAE UAW UBS UC UCLA UEFA UFC UFO UK UKIP UMTS UN
    UNCTAD UNESCO UNHCR UNICEF UNITA UNRWA US USA USAF USAID USB USC USD USDA USS UV VAT VI VII VIII
    VIP XII XIII XIV XVI XVII XVIII
    """
)
# The consonants that can begin and end a word, in English and in the names that it often borrows.
_ONSET = r"[^AEIOU]?|[BCFGKPSVZ]L|[BCDFGKPSTVW]R|[BCDGKPRSTWZ]HR?|S[CKMNPQTV][HLR]?|[DGKSTZ]W|KN|TS"
_CODA = r"[^AEIOU]?|[LRW][^AEIOU]|[MNS][BCDGKPTZ]|[CFPX][KT]|[GH][LMNR]|BB|DD|FF|GG|NN|PP|TT|ZZ"
_PRONOUNCEABLE = re.compile(rf"({_ONSET})[AEIOUY](.*[AEIOUY])?({_CODA})H?T?[SZ]?")
# A longer word that seems unpronounceable is more often a foreign name than an acronym.
_MAX_SPELT_OUT_LETTERS = 4
_CODE = re.compile(r"[A-Z]{1,3}(&[A-Z]{1,3}|-?\d+[A-Z]?)")


def is_abbreviation(word: str) -> bool:
    """Whether a full stop after this English word belongs to it.

    >>> is_abbreviation("Univ"), is_abbreviation("Oslo")
    (True, False)
    """
    lower = word.lower()
    return lower in _ABBREVIATIONS or word.istitle() and lower in _CAPITALISED_ABBREVIATIONS


def is_acronym(word: str) -> bool:
    """Whether a word in capitals would be in capitals in ordinary text too.

    >>> [word for word in "NATO HQ AND IBM BEAT AT&T".split() if is_acronym(word)]
    ['NATO', 'HQ', 'IBM', 'AT&T']
    """
    if word in _ACRONYMS or _CODE.fullmatch(word):
        return True
    if not (word.isascii() and word.isalpha()) or len(word) < 2:
        return False
    if word.lower() in _ABBREVIATIONS or word.lower() in _TITLES:
        return False
    has_vowel = any(letter in "AEIOUY" for letter in word)
    is_short = len(word) <= _MAX_SPELT_OUT_LETTERS
    return not has_vowel or is_short and not _PRONOUNCEABLE.fullmatch(word)
