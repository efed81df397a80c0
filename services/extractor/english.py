"""The English that the extractor knows: verbs by what they do, and a few classes of word."""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import snowballstemmer

from fablewire.shared.domain.names import name_words


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def any_of(choices: str | frozenset[str]) -> str:
    """A pattern for one whole word of those listed."""
    listed = words(choices) if isinstance(choices, str) else choices
    return rf"(?:{'|'.join(sorted(listed))})\b"


GOING = words(
    """go walk run move travel journey head hurry rush race dash stride stroll wander march climb
    crawl creep sneak slip step ride sail row swim fly drive limp stagger stumble trudge wade flee
    retreat return come cross descend ascend proceed hasten sprint venture withdraw duck burst get
    escape push stamp stomp storm dart scramble shuffle hobble gallop saunter amble trot jog"""
)
ARRIVING = words("enter reenter reach visit arrive")
STAYING = words("be stand sit wait")
LEADING = words("lead escort bring take carry accompany follow drag")
TAKING = words(
    """take get grab snatch seize steal pocket collect retrieve lift receive accept buy acquire
    obtain fetch recover gain pluck swipe wrest nab filch pilfer confiscate"""
)
PULLING = words("pull tug yank wrench rip tear pry prise whisk")
"""Taking, if the thing comes away."""
GIVING = words("give hand pass lend return sell toss throw slip deliver surrender")
DROPPING = words("drop discard leave abandon ditch dump lose")
PLACING = words("put set lay place")
CONSUMING = words(
    "eat drink swallow devour consume gulp quaff swig gobble guzzle chug imbibe drain down spend"
)
DESTROYING = words("destroy burn smash shatter shred")
USING = words("use wield brandish swing draw unsheathe hold carry clutch grip")
OPENING = words("unlock lock open cut strike stab hit light")
KILLING = words("kill slay murder execute behead")
DYING = words("die perish drown")
SAYING = words(
    """say ask reply answer whisper shout call cry mutter murmur snap add tell insist claim swear
    admit declare explain announce growl hiss yell confess warn continue report boast sneer plead
    stammer remark observe exclaim"""
)
LIVING = words(
    """smile laugh grin nod shrug wave frown sigh wink speak sing dance kneel bow knock greet
    attack"""
)
"""More of what only the living do."""
LOOKING = words("look see eye stare gaze glance notice watch admire study point peer spot regard")
_OTHER_VERBS = words(
    """leave exit depart pick scoop use fall lie make let have find shoot press join meet help
    relieve present knock finish polish pour breathe pay"""
)

_IRREGULAR = """go went gone, run ran run, stride strode stridden, creep crept crept, ride rode
    ridden, swim swam swum, fly flew flown, drive drove driven, flee fled fled, come came come,
    withdraw withdrew withdrawn, burst burst burst, get got gotten, stand stood stood, sit sat sat,
    lead led led, bring brought brought, take took taken, steal stole stolen, buy bought bought,
    give gave given, lend lent lent, sell sold sold, throw threw thrown, leave left left, lose lost
    lost, put put put, set set set, lay laid laid, eat ate eaten, drink drank drunk, spend spent
    spent, burn burnt burnt, swing swung swung, draw drew drawn, hold held held, cut cut cut,
    strike struck struck, hit hit hit, light lit lit, slay slew slain, say said said, tell told
    told, swear swore sworn, speak spoke spoken, sing sang sung, kneel knelt knelt, see saw seen,
    tear tore torn, fall fell fallen, make made made, let let let, find found found, shoot shot
    shot, sneak snuck snuck, meet met met, pay paid paid,
    have had had, be was been, be were been"""

Form = Literal["base", "present", "past", "participle"]


class Verb(NamedTuple):
    lemma: str
    forms: frozenset[Form]


@cache
def verbs() -> dict[str, Verb]:
    """Every spelling of every known verb."""
    groups = (GOING, ARRIVING, STAYING, LEADING, TAKING, GIVING, DROPPING, PLACING, CONSUMING)
    more = (DESTROYING, USING, OPENING, KILLING, DYING, SAYING, LIVING, LOOKING, _OTHER_VERBS)
    spelt: list[tuple[str, str, Form]] = [
        ("is", "be", "present"),
        ("are", "be", "base"),
        ("am", "be", "base"),
        ("has", "have", "present"),
    ]
    for lemma in sorted(PULLING.union(*groups, *more) - {"be"}):
        root = re.sub(r"(?<=[^aeiou])y$", "ie", lemma)
        spelt += [
            (lemma, lemma, "base"),
            (re.sub(r"(s|sh|ch|o)$", r"\1e", root) + "s", lemma, "present"),
        ]
        for past in (root.removesuffix("e") + "ed", lemma + lemma[-1] + "ed"):
            spelt += [(past, lemma, "past"), (past, lemma, "participle")]
    for lemma, past, participle in map(str.split, _IRREGULAR.split(",")):
        spelt += [(past, lemma, "past"), (participle, lemma, "participle")]
    table: dict[str, Verb] = {}
    for word, lemma, form in spelt:
        table[word] = Verb(lemma, table.get(word, Verb(lemma, frozenset())).forms | {form})
    return table


def spellings(lemmas: frozenset[str]) -> str:
    """A pattern for any form of the given verbs."""
    return any_of(frozenset(word for word, verb in verbs().items() if verb.lemma in lemmas))


def verbs_in(text: str) -> set[str]:
    """The known verbs of a text, short of those that are nouns there, as in "her hand"."""
    tokens = text.split()
    return {
        verb.lemma
        for before, word in zip(["", *tokens], tokens, strict=False)
        if (verb := verbs().get(word)) and before not in DETERMINERS and "'s" not in before
    }


PROPS = words(
    """acorn album amulet apple apron arrow axe backpack badge bag ball balloon banana bandage
    banner basket basketball baton battery bead bell belt binoculars biscuit blade blanket bone
    book bottle bowl box bracelet bread brick briefcase brooch broom brush bucket cake camera
    candle canteen cape card carrot cartridge casket certificate chalice chalk charm cheese
    chisel cigar cigarette cleaver clipboard cloak coat coin comb compass cookie crate crayon
    crossbow crowbar crown crystal cudgel cup cushion cutlass dagger diary disc disk document
    doll drum dynamite earring egg elixir envelope feather fiddle figurine fish flashlight flask
    flower flute folder food football fossil frisbee fruit gem glove goblet goggles grenade
    guitar gun hammer handbag handkerchief harp harpoon hat hatchet helmet herb honey horseshoe
    idol ingot ink jacket jar jewel journal jug juice kettle key keycard kite knife ladle lamp
    lantern laptop ledger lemon letter lighter loaf locket lockpick lute mace machete magazine
    mallet manuscript map mask matchbox meat medal medallion milk mirror money mug mushroom
    musket napkin necklace necktie needle newspaper notebook oar orange orb package paddle
    padlock painting pamphlet pan parcel parchment passport peach pear pearl pebble pen pencil
    pendant phone photograph pickaxe pie pillow pipe pistol plate pliers plum poker postcard
    potato potion pouch purse quill quiver racket radio rag rapier rations razor receipt relic
    revolver ribbon rifle ring rope rucksack sabre sack saddle sandwich satchel sausage scarf
    sceptre scissors screwdriver scroll scythe seashell shawl shield shirt shoe shotgun shovel
    sickle soap sock spade spanner spear spectacles spellbook sponge spoon spyglass staff
    statuette stick stone suitcase sword syringe tablet talisman tankard teacup teapot telegram
    telescope tiara ticket tinderbox tobacco token tome tonic toolbox torch towel toy tray
    trinket trophy trowel trumpet umbrella vial violin wallet wand waterskin weapon whip whistle
    wine wreath wrench"""
)
"""Things so plainly portable that the rules will add one to the world when someone takes it."""
PEOPLE = words(
    """man woman boy girl child lad lass stranger guard soldier figure someone somebody thief priest
    merchant servant sailor captain friend brother sister mother father son daughter uncle aunt
    wife husband innkeeper clerk officer him her them"""
)
DETERMINERS = words("the a an his her your my their our its that this")
PREPOSITIONS = words(
    """about above across after against along among around at before behind below beneath beside
    between beyond by down for from in inside into like near of off on onto out outside over past
    through to toward towards under up upon with within without"""
)
ADVERBS = words(
    """again alone also afterwards afterward anyway away back first here home instead just later
    meanwhile next now soon still then there today together tonight too already"""
)
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | ADVERBS
    | words(
        """i me you he him she it we us they them and or but so as if than not no nor be is am are
        was were been being do does did have has had will would shall should can could may might
        must who whom whose which what when where why how all any some each every other another
        these those very more most much many own yet only even ever while because until"""
    )
)
_FOREIGN = words(
    """el los las del una uno que y por con su le les la et un une est dans sur au du der das und
    ist nicht ein eine den dem zu zum mit il di che della è não uma com para het een och att się"""
)


def is_english(text: str, names: str) -> bool:
    """Taken to be so unless another script, or another language's small words, outweigh it."""
    spelt = re.compile(r"[^\W\d]+")
    own = set(spelt.findall(names)) - FUNCTION_WORDS
    found = [word for word in spelt.findall(text) if not word[0].isupper() and word not in own]
    foreign = sum(word in _FOREIGN or not word.isascii() for word in found)
    return foreign <= sum(word in FUNCTION_WORDS for word in found)


@lru_cache(maxsize=16384)
def _stem(word: str) -> str:
    lemma = verb.lemma if (verb := verbs().get(word)) else word
    # A stemmer keeps state as it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(lemma))


def stems(text: str) -> frozenset[str]:
    """The words that carry a text's meaning, in a form that can be compared."""
    found = (word for word in name_words(text) if not word.endswith("n't"))
    return frozenset(_stem(word) for word in found if word not in FUNCTION_WORDS)
