"""A character's `knows` and a location's `finds`: what free play may turn up there."""

from collections.abc import Callable, Iterator, Mapping
from typing import Final

from fablewire.polish.codes import Where
from fablewire.polish.reading.fields import Fields
from fablewire.polish.reading.format.keys import LEAD
from fablewire.polish.reading.state import Rules
from fablewire.polish.story import within_limit
from fablewire.shared.plot.expressions import Expression, every
from fablewire.shared.plot.playbook import Lead

_MOST_LEADS: Final = 100
"""Of one character or place. Each one's condition is tested in every turn that is played there."""

Declared = list[tuple[str, Fields]]
"""Each lead as it is written, with the id of whom or what it belongs to."""


def declared_leads(cast: Mapping[str, Fields]) -> Declared:
    found: Declared = []
    for owner, fields in cast.items():
        for key in filter(fields.has, ("knows", "finds")):
            what = f"`{key}` of {fields.what}"
            within_limit(fields.count(key), _MOST_LEADS, f"items in {what}", fields.line_of(key))
            found += ((owner, each) for each in fields.sayings(key, f"an item in {what}", LEAD))
    return found


def read_leads(
    declared: Declared,
    rules: Rules,
    read_test: Callable[[str], Expression],
    places: dict[tuple[str, str], Where],
) -> Iterator[Lead]:
    """Notes the line of each, under its number."""
    for number, (owner, fields) in enumerate(declared):
        places["lead", str(number)] = fields.line
        yield Lead(
            entity_id=owner,
            text=rules.text(fields, "text") or fields.required("text"),
            if_=every(*(test for _, _, test in rules.each(fields, "if", read_test))),
        )
