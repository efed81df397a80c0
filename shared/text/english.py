"""The English that every service shares: its small closed classes, and its irregular forms.

The recall index stores words by their plain forms: see `memory/recall/content/words.py` before
adding to the irregular ones.
"""

from collections.abc import Iterable
from typing import Final, NamedTuple


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def any_of(choices: str | Iterable[str]) -> str:
    """A pattern for one whole word of those listed."""
    listed = words(choices) if isinstance(choices, str) else choices
    return rf"(?:{'|'.join(sorted(listed))})\b"


ARTICLES: Final = words("a an the")
DEMONSTRATIVES: Final = words("this that")
POSSESSIVES: Final = words("my your his her our their")
"""Those of people."""
DETERMINERS: Final = ARTICLES | DEMONSTRATIVES | POSSESSIVES | {"its"}
PREPOSITIONS: Final = words(
    """about above across after against along among around at before behind below beneath beside
    between beyond by down for from in inside into like near of off on onto out outside over past
    through to toward towards under up upon with within without"""
)
ADVERBS: Final = words(
    """again alone also afterwards afterward anyway away back first here home instead just later
    meanwhile next now soon still then there today together tonight too already"""
)
AUXILIARIES: Final = words(
    "am is are was were does did has had will would shall should can could may might must"
)
"""Those that never start a command."""
QUESTION_WORDS: Final = words("who whom whose which what when where why how")
SUBORDINATORS: Final = words("that so as if while because until")
DENIALS: Final = words("not no never nothing nobody without")
FUNCTION_WORDS: Final = (
    DETERMINERS
    | PREPOSITIONS
    | ADVERBS
    | AUXILIARIES
    | QUESTION_WORDS
    | SUBORDINATORS
    | words(
        """i me you he him she it we us they them and or but than not no nor be been being
        do have all any some each every other another these those very more most much many own yet
        only even ever"""
    )
)

CARDINALS: Final = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS: Final = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
ORDINALS: Final = (
    *("first", "second", "third", "fourth", "fifth"),
    *("sixth", "seventh", "eighth", "ninth", "tenth"),
)


class PastForms(NamedTuple):
    tense: str
    participle: str


# A participle is given only where it is not the past tense.
_VERBS: Final = """
    arise arose arisen, awake awoke awoken, become became become, begin began begun, bend bent,
    bite bit bitten, bleed bled, blow blew blown, break broke broken, bring brought, build built,
    burn burnt, burst burst, buy bought, catch caught, choose chose chosen, cling clung,
    come came come, creep crept, cut cut, deal dealt, dig dug, draw drew drawn, dream dreamt,
    drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt,
    fight fought, find found, flee fled, fling flung, fly flew flown, forbid forbade forbidden,
    forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten,
    give gave given, go went gone, grow grew grown, hang hung, hear heard, hide hid hidden,
    hit hit, hold held, keep kept, kneel knelt, know knew known, lay laid, lead led, leap leapt,
    learn learnt, leave left, lend lent, let let, light lit, lose lost, make made, mean meant,
    meet met, pay paid, put put, ride rode ridden, ring rang rung, rise rose risen, run ran run,
    say said, see saw seen, seek sought, sell sold, send sent, set set, shake shook shaken,
    shine shone, shoot shot, show showed shown, sing sang sung, sink sank sunk, sit sat,
    slay slew slain, sleep slept, slide slid, sneak snuck, speak spoke spoken, spend spent,
    spin spun, spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung,
    stride strode stridden, strike struck, swear swore sworn, sweep swept, swim swam swum,
    swing swung, take took taken, teach taught, tear tore torn, tell told, think thought,
    throw threw thrown, understand understood, wake woke woken, wear wore worn, weave wove woven,
    weep wept, win won, withdraw withdrew withdrawn, write wrote written
"""
IRREGULAR_VERBS: Final = {
    verb: PastForms(forms[0], forms[-1]) for verb, *forms in map(str.split, _VERBS.split(","))
}
"""All but "be" and "have", whose present is irregular too."""

_NOUNS: Final = """
    child children, foot feet, knife knives, man men, mouse mice, thief thieves, tooth teeth,
    wife wives, wolf wolves, woman women
"""
IRREGULAR_PLURALS: Final[dict[str, str]] = dict(map(str.split, _NOUNS.split(",")))
