"""What a prompt may hold. Memory leaves out the turns that were not heard; this hides the rest.

- A secret that a beat has yet to disclose is known only by its cover, which passes for a fact.
- Any other that the player has yet to learn is known only while its keeper is in the scene.
- A turn addressed to a character knows no one else's mind, and nothing of the plot.
"""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from fablewire.narrator.action.surroundings import company
from fablewire.shared.api.context import Plot, TurnContext
from fablewire.shared.api.turns import Finding
from fablewire.shared.plot.playbook import Lead
from fablewire.shared.world.entities import Character, Relationship, Secret, World


def knowable(context: TurnContext) -> TurnContext:
    listener = context.action.to
    world = _as_known(context)
    hidden = _secrets(context.world) - _secrets(world)

    def is_safe(*texts: str) -> bool:
        return not any(secret in text.casefold() for secret in hidden for text in texts)

    plot = context.plot
    plot = plot.but(
        triggers=tuple(each for each in plot.triggers if is_safe(each.words)),
        leads=tuple(each for each in plot.leads if is_safe(each.text)),
    )
    choices = tuple(offer for offer in plot.choices if is_safe(offer.label))
    arcs = tuple(arc for arc in plot.arcs if is_safe(arc.start, *arc.pivots, arc.end))
    return context.but(
        world=world,
        plot=_bare(plot).but(choices=choices) if listener else plot.but(arcs=arcs),
        recalled=tuple(r for r in context.recalled if is_safe(r.text)),
        findings=tuple(
            finding.but(fact=finding.fact if _fact_is_public(finding) else "")
            for finding in context.findings
            if is_safe(finding.sentence, finding.fact)
        ),
    )


def guarded(world: World, leads: Iterable[Lead] = ()) -> set[str]:
    """Digests of what a prompt may hold only here, to tell later if it may still be shown."""
    texts = (*_secrets(world), *(lead.text for lead in leads))
    return {sha256(text.encode()).hexdigest()[:12] for text in texts}


def _secrets(world: World) -> set[str]:
    kept = (secret.text for keeper in world.every(Character) for secret in keeper.secrets)
    return {text.casefold().strip(" .\n") for text in kept} - {""}


def _as_known(context: TurnContext) -> World:
    world, listener = context.world, context.action.to
    near = {listener, world.player_id, *(each.id for each in company(context))}
    narrowed = {
        character.id: character.but(secrets=tuple(_covered(character, character.id in near)))
        if listener in (None, character.id)
        else character.but(secrets=(), beliefs=(), claims=(), goals=())
        for character in world.every(Character)
        if listener or character.secrets
    }
    world = world.but(entities=world.entities | narrowed)
    if listener is None:
        return world
    return world.but(
        open_loops={k: loop for k, loop in world.open_loops.items() if listener in loop.witnesses},
        relationships=tuple(
            _one_sided(bond, listener)
            for bond in world.relationships
            if listener in (bond.character_a, bond.character_b)
        ),
        happenings={},
    )


def _covered(keeper: Character, is_near: bool) -> Iterator[Secret]:
    for secret in (each for each in keeper.secrets if is_near or each.disclosed):
        yield secret.but(text="") if secret.withheld and not secret.disclosed else secret


def _one_sided(bond: Relationship, listener: str) -> Relationship:
    return bond.but(**{"perspective_b" if bond.character_a == listener else "perspective_a": ""})


def _bare(plot: Plot) -> Plot:
    """Beats and past decisions are the player's story, which the listener may never have seen."""
    readings = tuple(reading.but(beats=()) for reading in plot.readings)
    return plot.but(readings=readings, arcs=(), decisions=())


def _fact_is_public(finding: Finding) -> bool:
    """The other kinds cite a beat that lies ahead, or the very thing that is not known."""
    return finding.code not in ("plot_conflict", "unwitnessed_knowledge")
