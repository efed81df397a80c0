"""What a prompt may hold. Memory sends the whole world; this is the one place that narrows it.

- A secret that a beat has yet to disclose is known only by its cover.
- A turn addressed to a character knows no one else's mind, and nothing that they did not witness.
- What was said in private stays out while anyone who did not hear it is in the scene.
"""

from fablewire.narrator.telling import text_of
from fablewire.shared.context import PastTurn, Plot, Thread, TurnContext
from fablewire.shared.turns import Finding
from fablewire.shared.world import Character, Relationship, Secret, World


def knowable(context: TurnContext) -> TurnContext:
    listener = context.action.to
    world = _as_known(context.world, listener)
    if not listener:
        world = _without_claims(world, context.present)
    hidden = _secrets(context.world) - _secrets(world)
    unheard = {turn.id for turn in context.thread.turns if _is_unheard(turn, context)}
    turns = tuple(turn for turn in context.thread.turns if turn.id not in unheard)
    # A finding quotes its turn, so it goes only where that turn may.
    hidden |= {
        finding.sentence.casefold()
        for finding in context.findings
        for turn in context.thread.turns
        if turn.id in unheard and finding.sentence in text_of(turn.dialogue_chunks)
    }

    def is_safe(*texts: str) -> bool:
        return not any(secret in text.casefold() for secret in hidden for text in texts)

    plot = context.plot
    choices = tuple(offer for offer in plot.choices if is_safe(offer.label))
    return context.but(
        world=world,
        plot=_bare(plot).but(choices=choices) if listener else plot,
        thread=Thread(turns=turns) if listener else context.thread.but(turns=turns),
        recalled=tuple(r for r in context.recalled if r.turn_id not in unheard and is_safe(r.text)),
        findings=tuple(
            finding.but(fact=finding.fact if _fact_is_public(finding) else "")
            for finding in context.findings
            if is_safe(finding.sentence, finding.fact)
        ),
    )


def _secrets(world: World) -> set[str]:
    kept = (secret.text for keeper in world.every(Character) for secret in keeper.secrets)
    return {text.casefold().strip(" .\n") for text in kept} - {""}


def _as_known(world: World, listener: str | None) -> World:
    narrowed = {
        character.id: character.but(secrets=tuple(map(_covered, character.secrets)))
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


def _without_claims(world: World, present: tuple[str, ...]) -> World:
    """A claim does not record who heard it, so it is kept from a scene that has a third person."""
    others = set(present) - {world.player_id}
    speakers = (c for c in world.every(Character) if c.claims and others - {c.id})
    return world.but(entities=world.entities | {c.id: c.but(claims=()) for c in speakers})


def _covered(secret: Secret) -> Secret:
    return secret.but(text="") if secret.withheld and not secret.disclosed else secret


def _one_sided(bond: Relationship, listener: str) -> Relationship:
    return bond.but(**{"perspective_b" if bond.character_a == listener else "perspective_a": ""})


def _bare(plot: Plot) -> Plot:
    """Beats and past decisions are the player's story, which the listener may never have seen."""
    readings = tuple(reading.but(beats=()) for reading in plot.readings)
    return plot.but(readings=readings, arcs=(), decisions=())


def _is_unheard(turn: PastTurn, context: TurnContext) -> bool:
    hearers = [context.action.to] if context.action.to else context.present
    return turn.action.private and not set(hearers) <= set(turn.witnesses)


def _fact_is_public(finding: Finding) -> bool:
    """The other kinds cite a beat that lies ahead, or the very thing that is not known."""
    return finding.code not in ("plot_conflict", "unwitnessed_knowledge")
