"""What an export leaves out of one playbook, so that its author is not the last to find out."""

from collections.abc import Iterable, Iterator
from typing import Final

from fablewire.cli.exporters.script import Script, one_line, without_script
from fablewire.polish.reading.scripting.tags import tags_of
from fablewire.shared.plot.expressions import CANON_TESTS
from fablewire.shared.plot.playbook import Manner, Playbook
from fablewire.shared.plot.program import INK, GiveCommand, expressions_of, within

_MOST_NAMED: Final = 5


def omissions(playbook: Playbook, language: str) -> Iterator[str]:
    """A sentence for each. `language` is html, js, ink, twee or mermaid."""
    if caution := Script(playbook).caution:
        yield caution
    told = (*playbook.beats, *playbook.hubs, *playbook.options)
    world, options = playbook.world, playbook.options
    others = [key for key in world.entities if key != world.player_id]
    # `rule.js` follows the schedule, and the effects that a test of canon can notice.
    is_web = language in ("html", "js")
    effects = "Effects and disclosures" + ", beyond what conditions test" * is_web
    guidance = playbook.manner.but(language="", phrases={})
    left_out = {
        "The world, and free play in it": others,
        "What characters know, and what can be found": [x.entity_id for x in playbook.leads],
        effects: [each.id for each in told if each.effects],
        "Overlays": [overlay.entity_id for overlay in playbook.overlays],
        "The schedule": [injection.id for injection in playbook.schedule if not is_web],
        "Tags": [tag for each in told for tag in each.tags if language in ("twee", "mermaid")],
        "What a player may type for an option": [
            option.id for option in options if option.label and (option.says or option.when_player)
        ],
        "What guides a model": [
            *(key for key, value in guidance if value != getattr(Manner(), key)),
            *["lore"] * bool(playbook.lore),
        ],
    }
    yield from (f"{what}: left out ({_named(ids)})." for what, ids in left_out.items() if ids)
    if playbook.is_open_world:
        yield "This is an open world, so only its opening is exported."
    if language == "ink" and playbook.script:
        yield from _of_the_script(playbook)
    if language != "mermaid":
        yield from _left_to_the_game(playbook, language)


def _of_the_script(playbook: Playbook) -> Iterator[str]:
    """What a story file or the engine gives a script, and its own ink does not say."""
    program = playbook.program
    if tags := [tag.key for tag in tags_of(program) if tag.key != "ending"]:
        yield f"The script's tags for the engine: your game gets them, to act on ({_named(tags)})."
    if names := [step.name for step in program.steps if isinstance(step, GiveCommand)]:
        yield f"Commands: your game must bind each EXTERNAL ({_named(names)})."
    steps = (s for k, each in program.routines.items() if k.startswith(INK) for s in within(each))
    parts = (part for step in steps for each in expressions_of(step) for part in each.parts())
    if names := [part.op for part in parts if part.op in CANON_TESTS]:
        yield f"The script's tests of canon: your game or their fallbacks answer ({_named(names)})."
    if program.asides:
        yield f"Hidden options at the script's choices: left out ({_named(program.asides)})."
    if made := {line.id for line in program.lines if line.id.startswith(INK)}:
        yield f"Line ids: the script has none for {len(made):,} lines. `fablewire ids` writes them."


def _left_to_the_game(playbook: Playbook, language: str) -> Iterator[str]:
    is_web = language in ("html", "js")
    game = "the page that holds it" if language == "html" else "your game"
    hidden = [option.id for option in playbook.options if not (option.label or option.auto)]
    if not is_web:
        hidden = [key for key in hidden if key in without_script(playbook).program.offers]
    hidden += (
        key for key, x in playbook.program.offers.items() if x.hidden and key.startswith(INK)
    )
    if hidden:
        yield f"Hidden options: only {game} can set them off ({_named(hidden)})."
    tested = (playbook if is_web else without_script(playbook)).expressions
    if tests := sorted(str(test) for test in tested if test.op in CANON_TESTS):
        what = (
            "your game, or " * (language == "js") + "the story's own scenes and effects change"
            if is_web
            else "your game, or an effect on `carrying` or `alive`, changes"
        )
        yield f"Tests of canon: only {what} their answers ({_named(tests)})."
    if names := [name for name, each in playbook.state.items() if each.is_settable]:
        yield f"The game's variables: nothing in the export sets them ({_named(names)})."
    if names := [name for name, each in playbook.state.items() if each.free]:
        yield f"Free numbers: only the story's own statements move them ({_named(names)})."
    if entries := playbook.program.entries:
        yield f"Entries: {game} starts them ({_named(entries)})."
    if playbook.relies_on:
        yield f"Some players cannot finish until {game} sets {_named(playbook.relies_on)}."


def _named(ids: Iterable[str]) -> str:
    names = [one_line(each) for each in dict.fromkeys(ids)]
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
