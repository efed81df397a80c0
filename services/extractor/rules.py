"""The reader for when no model is set: plain English statements about the known cast.

A clause counts only if it matches a pattern from its subject to the end of its object, so what the
rules do not understand they leave alone. They prefer missing a fact to making one up.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from fablewire.extractor import english as en
from fablewire.extractor.clauses import Clause
from fablewire.extractor.deeds import Deed, Proposal, Verb
from fablewire.extractor.english import any_of, words
from fablewire.extractor.ledger import Ledger
from fablewire.shared.changes import Create
from fablewire.shared.names import name_words

_MANNER = rf"(?:(?!only|nearly|partly|partially)[a-z]+ly\b|{any_of(en.ADVERBS)}|at (?:last|once))"
_NOT_ADJECTIVES = en.FUNCTION_WORDS | words("second third spare different wrong half last next")
_ADJECTIVES = rf"(?:(?!{any_of(_NOT_ADJECTIVES - words('last'))})[a-z-]+ ){{0,2}}"
_DETERMINER = rf"(?:(?:{any_of(en.DETERMINERS)}|@c\d+'s) )"
# What may follow a noun without making it another: "the dock at dawn", but not "the dock gate".
_END = (
    rf"(?=$| (?:{any_of(en.PREPOSITIONS - words('of'))}|{_MANNER}|\w+ing\b|which|where|that|once))"
)
_WAY = rf"(?: (?:{any_of('back down up over out off on across along straight right')}|{_MANNER}))*"
_PIECES = {
    "PLACE": rf"{_DETERMINER}?{_ADJECTIVES}(?P<place>@l\d+){_END}",
    "THING": rf"(?P<thing>it|{_DETERMINER}?{_ADJECTIVES}(?:@o\d+(?:\+@o\d+)*|{any_of(en.PROPS)})){_END}",
    "PERSON": r"(?:the )?(?P<person>@c\d+|you|me|him|her)(?![\w'-])",
    "ROUTE": rf"{_WAY}(?: (?:from|through|across|down|up|along|over|out of)(?: [@\w]+){{1,3}}?)?{_WAY}",
    "GROUND": r"(?:on|onto|to|at|in|into|by|beside|under) the \w+",
    "END": _END,
}

# The first pattern that fits a verb and the words after it decides. None means "no deed".
_RULES: Sequence[tuple[frozenset[str], str, Verb | None]] = (
    (en.GOING, r"ROUTE (?:to|into|onto|inside) PLACE", "go"),
    (words("make find"), r" (?:his|her|their|your|my) wayROUTE (?:to|into) PLACE", "go"),
    (words("enter reenter reach visit"), r" PLACE", "go"),
    (en.STAYING | words("arrive"), rf"{_WAY} (?:in|at|on|inside) PLACE", "go"),
    (en.LEADING, r" PERSONROUTE (?:to|into) PLACE", "go"),
    (words("leave"), r" (?:the )?@l\d+ for PLACE", "go"),
    (words("leave exit depart flee"), r"(?: from)? PLACE(?! (?:to|in|with)\b)", "leave"),
    (en.GIVING, r"(?: over| back)? THING(?: over| back)? to PERSONEND", "give"),
    (en.GIVING, r" PERSON(?: back)? THING", "give"),
    (
        en.PLACING | words("drop slip"),
        r" THING (?:in|into) (?P<person>@c\d+)'s (?:hands?|palm)",
        "give",
    ),
    (words("leave"), r" THING with PERSONEND", "give"),
    (
        en.DROPPING | en.PLACING,
        r" THING(?: \w+)? (?:in|into|inside) (?:his|her|your|my|their)\b",
        None,
    ),
    (en.DROPPING | en.PLACING, r" THING(?: down| behind)? (?:at|in|on) PLACE", "drop"),
    (
        en.DROPPING,
        rf" THING(?:$| behind| GROUND| {_MANNER}(?<!alone)$| at (?:\w+|@c\d+'s) feet)",
        "drop",
    ),
    (en.PLACING, r" (?:down|aside) THING", "drop"),
    (en.PLACING, r" THING (?:down|aside|on the (?:table|floor|ground|counter|desk|shelf))", "drop"),
    (words("throw toss"), r" (?:away|aside) THING", "drop"),
    (words("throw toss"), r" THING (?:away|aside)", "drop"),
    (words("let"), r" go of THING", "drop"),
    (en.TAKING, r" THING (?:for (?:an?|granted)|to heart|seriously|apart|in$|wrong)", None),
    (en.TAKING, r"(?: up| back)? THING(?: back| away)? from PERSON", "take"),
    (en.TAKING | words("bring carry"), r" THING(?: back)? (?:to|into) PLACE", "take"),
    (en.TAKING, r"(?: up| back)? THING", "take"),
    (words("pick scoop"), r" up THING", "take"),
    (words("pick scoop"), r" THING up\b", "take"),
    (words("be"), r" (?:given|handed) THING", "take"),
    (
        en.CONSUMING | en.DESTROYING,
        r"(?: down| up)? THING(?! (?:at|on) the (?:edge|corner))",
        "use_up",
    ),
    (words("use tear"), r" up THING", "use_up"),
    (words("use tear"), r" THING up$", "use_up"),
    (en.USING, r" THING", "use"),
    (en.OPENING, r"(?: [@\w']+){1,4} with THING", "use"),
    (
        en.DYING,
        r" (?:of|from|with|in) (?:shame|laughter|embarrassment|boredom|envy|curiosity)",
        None,
    ),
    (words("die perish"), rf"(?:$| (?:of|from|in|at|on|by|with|beside)\b| {_MANNER})", "die"),
    (words("drown"), r"(?:$| in the (?:river|sea|lake|water|flood|well)| (?:in|at) PLACE)", "die"),
    (
        words("be fall drop lie"),
        r"(?: now| already)? dead(?:$| (?:at|in|by|beside|on the)\b)",
        "die",
    ),
    (words("be"), r" (?:killed|slain|murdered|executed|beheaded)(?:$| (?:by|in|at|on)\b)", "die"),
    (en.KILLING, r" PERSONEND(?! with kindness)", "die"),
    (words("stab shoot strike"), r" PERSON (?:dead|to death)", "die"),
)
_SIGNS_OF_LIFE = (
    en.GOING | en.ARRIVING | en.TAKING | en.GIVING | en.CONSUMING | en.SAYING | en.LIVING
) - words("get slip burst return pass surrender receive") | words("pick unlock open")

_SUBJECT = re.compile(
    rf"(?:{_MANNER} |(?:at|by|in|that|this) (?:the )?(?:dawn|dusk|noon|midnight|night|morning|evening|end) )*"
    r"(?:(?:the|old|young|little|poor|captain|sir|lady|lord|doctor|(?:mrs?|ms|dr)\.?) )*"
    r"(?P<who>(?:@c\d+|you|i)(?:\+(?:@c\d+|you|i))*|he|she|they)(?![\w'-])"
    r"(?: the (?P<epithet>@c\d+|[a-z]+))?(?: both| all)?(?P<rest>.*)"
)
_PREDICATE = re.compile(
    rf" ?(?:{_MANNER} )*(?P<have>ha(?:s|ve) (?:{_MANNER} )?(?=\w+))?(?P<verb>[a-z]+)(?P<rest>.*)"
)
_ASIDE = re.compile(rf"(?:{_MANNER}|\w+ing\b|{any_of(en.PREPOSITIONS)})")
_ANOTHER_DOER = re.compile(
    r"\b(?:who|which|whose)\b|\b(?:watch|see|saw|hear|let|help|make|made|bid)\w* (?:@c|him|her|them|the)"
)


@cache
def _rules() -> dict[str, list[tuple[re.Pattern[str], Verb | None]]]:
    by_lemma: dict[str, list[tuple[re.Pattern[str], Verb | None]]] = {}
    for lemmas, pattern, verb in _RULES:
        spelt = re.compile(re.sub("|".join(_PIECES), lambda piece: _PIECES[piece[0]], pattern))
        for lemma in lemmas:
            by_lemma.setdefault(lemma, []).append((spelt, verb))
    return by_lemma


@dataclass(frozen=True, slots=True)
class _Subject:
    ids: tuple[str, ...]
    singular: bool
    """Takes "walks" rather than "walk"."""


@dataclass(slots=True)
class RuleReader:
    """Reads a scene's sentences in order, remembering enough to follow he, she and it."""

    ledger: Ledger
    _topic: tuple[str, ...] = ()
    """The latest subject, while nobody else has come up whom a pronoun could mean."""
    _thing: str | None = None
    """The latest object named, while no other noun has followed it."""
    _people: list[str] = field(default_factory=list)

    def read(self, clauses: Sequence[Clause]) -> Iterator[Proposal]:
        subject: _Subject | None = None
        awaited = False
        last_people, self._people = self._people, []
        if not clauses:
            self._topic, self._thing = (), None
        for clause in clauses:
            rest: str | None = clause.shape
            if named := _SUBJECT.match(clause.shape):
                if not (awaited and not named["rest"] and clause.link in (",", "—", "(")):
                    subject, rest = self._subject(clause, named), named["rest"]
                    awaited = not rest and clause.link != "and"
                    subject = subject if rest or awaited else None
                    self._topic = subject.ids if subject else ()
                else:
                    rest = None
            elif not _is_predicate(clause, subject):
                rest = None
                if not awaited and not _ASIDE.match(clause.shape):
                    subject, self._topic = None, ()
            if subject and rest:
                awaited = False
                if clause.mood == "told":
                    yield from self._predicate(clause, subject, rest, last_people)
            if (
                not awaited
                and _ANOTHER_DOER.search(clause.shape)
                and not (subject and subject.singular and "wh" not in clause.shape)
            ):
                subject = None
            self._remember(clause)

    def _subject(self, clause: Clause, named: re.Match[str]) -> _Subject | None:
        who, player = named["who"], self.ledger.world.player_id
        if who in ("he", "she", "they"):
            fits = self._topic and (len(self._topic) > 1) == (who == "they")
            return _Subject(self._topic, who != "they") if fits else None
        ids = tuple(
            player if each in ("you", "i") else clause.ids(each)[0] for each in who.split("+")
        )
        if set(clause.ids(named["epithet"] or "")) - set(ids):
            return None
        return _Subject(ids, singular=len(ids) == 1 and who.startswith("@"))

    def _remember(self, clause: Clause) -> None:
        people = clause.ids(" ".join(re.findall(r"@c\d+", clause.shape)))
        self._people += people
        strangers = re.search(rf"\b{any_of(en.PEOPLE - words('her'))}|\bher$", clause.shape)
        if strangers or set(people) - set(self._topic) or re.match(r"(?:you|i)\b", clause.shape):
            self._topic = ()
        if nouns := re.findall(rf"@o\d+(?:\+@o\d+)*|@l|\b{any_of(en.DETERMINERS)}", clause.shape):
            things = clause.ids(nouns[-1])
            self._thing = things[0] if len(things) == 1 else None

    def _predicate(
        self, clause: Clause, subject: _Subject, text: str, last_people: Sequence[str]
    ) -> Iterator[Proposal]:
        parsed = _PREDICATE.match(text)
        verb = en.verbs().get(parsed["verb"]) if parsed else None
        if not parsed or not verb:
            return
        agreeing = {"past", "present" if subject.singular else "base"}
        if not verb.forms & ({"participle"} if parsed["have"] else agreeing):
            return
        fits = ((p.match(parsed["rest"]), does) for p, does in _rules().get(verb.lemma, ()))
        found, does = next(((found, does) for found, does in fits if found), (None, None))
        if verb.lemma in _SIGNS_OF_LIFE and not parsed["have"]:
            yield from (Deed("act", actor) for actor in subject.ids)
        if not found or not does:
            return
        parts = found.groupdict()
        place = next(iter(clause.ids(parts.get("place") or "")), None)
        person = self._person(clause, parts.get("person"), subject, last_people)
        if parts.get("person") and not person and does != "take":
            return
        if does == "die":
            yield from (Deed("die", victim) for victim in ([person] if person else subject.ids))
        elif does in ("go", "leave"):
            company = re.match(r" with (@c\d+)(?!')", parsed["rest"][found.end() :])
            led = [person] if person else clause.ids(company[1]) if company else []
            # Where the dead are is no deed of theirs.
            movers = (m for m in (*subject.ids, *led) if verb.lemma != "be" or self.ledger.lives(m))
            yield from (Deed(does, mover, other_id=place) for mover in movers)
        elif len(subject.ids) == 1:
            yield from self._handling(clause, does, subject.ids[0], parts["thing"], person, place)

    def _handling(
        self,
        clause: Clause,
        does: Verb,
        actor: str,
        thing: str,
        person: str | None,
        place: str | None,
    ) -> Iterator[Proposal]:
        items = self._things(clause, thing)
        if not items and does in ("take", "give") and (made := self._new_prop(clause, thing)):
            yield made
            items = [made.entity_id]
        for item in items:
            yield Deed(does, actor, item, person if does == "take" else person or place)
        if items and does == "take" and place:
            yield Deed("go", actor, other_id=place)

    def _person(
        self, clause: Clause, word: str | None, subject: _Subject, last_people: Sequence[str]
    ) -> str | None:
        if word in ("you", "me"):
            return self.ledger.world.player_id
        if word in ("him", "her"):
            others = set(self._people or last_people) - set(subject.ids)
            return others.pop() if len(others) == 1 else None
        return next(iter(clause.ids(word or "")), None)

    def _things(self, clause: Clause, phrase: str) -> list[str]:
        if phrase == "it":
            return [self._thing] if self._thing else []
        items = clause.ids(" ".join(re.findall(r"@o\d+", phrase)))
        if len(items) == 1 and (adjectives := _adjectives(phrase)):
            # The brass key is not the iron key, though both are "key".
            item = self.ledger.world.entities[items[0]]
            known = en.stems(" ".join((item.name, item.description, *item.aliases)))
            by_part = len(name_words(clause.written(phrase.split()[-1]))) < len(
                name_words(item.name)
            )
            if by_part and not en.stems(" ".join(adjectives)) <= known:
                return []
        return items

    def _new_prop(self, clause: Clause, phrase: str) -> Create | None:
        noun = phrase.split()[-1]
        if noun not in en.PROPS or noun == phrase or self.ledger.names.candidates(noun):
            return None
        name = " ".join((*_adjectives(phrase), noun))
        return Create(entity_id=self.ledger.new_id(), field="object", value=name)


def _adjectives(phrase: str) -> list[str]:
    return [word for word in phrase.split()[:-1] if word not in en.DETERMINERS and "@" not in word]


def _is_predicate(clause: Clause, subject: _Subject | None) -> bool:
    """Whether a clause starts with a verb, known or not, and so shares the subject before it."""
    parsed = _PREDICATE.match(clause.shape)
    if not subject or not parsed or clause.link in ("that", "when", "while", "as", "because"):
        return False
    word = parsed["verb"]
    if word in en.verbs() or word.endswith("n't") or word in ("does", "did", "do"):
        return True
    following = en.verbs().get(next(iter(parsed["rest"].split()), ""))
    if word in en.FUNCTION_WORDS or word in en.PEOPLE or following:
        return False
    return word.endswith(("s", "ed")) or not subject.singular
