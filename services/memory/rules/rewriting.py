"""A take of a turn in the author's own words."""

from collections.abc import Iterator, Sequence

from fablewire.shared.api.turns import DialogueChunk, MutationBatch, Take, Turn
from fablewire.shared.plot.lines import NARRATOR
from fablewire.shared.text.prose import sentences
from fablewire.shared.world.changes import Create, Happen


def rewritten(old: Turn, quotations: Sequence[str], text: str) -> Take:
    """It takes the same time and tells the same injections, so the plot and the clock move alike.

    What the old prose invented or was read to say is left out, since the new is read afresh.
    A sentence that is left of the story's own `quotations` is still the story's.
    """
    changes = old.mutation_batch.mutations
    gone = {c.entity_id for c in changes if isinstance(c, Create) and c.source == "invented"}
    clickables = tuple(
        each.but(entity_id=None) if each.entity_id in gone else each
        for each in old.clickables
        if each.text in text
    )
    scene = old.scene.but(
        nodes=tuple(node for node in old.scene.nodes if node.id not in gone),
        edges=tuple(edge for edge in old.scene.edges if not gone & {edge.from_, edge.to}),
        clickables=clickables if old.scene.nodes else (),
    )
    told = (c.entity_id for c in changes if isinstance(c, Happen) and c.source == "injected")
    return Take(
        dialogue_chunks=tuple(c for c in _attributed(text, old.dialogue_chunks) if c.text),
        mutation_batch=MutationBatch(audit_tags=(f"rewrites:{old.id}",)),
        scene=scene,
        metadata=old.metadata,
        clickables=clickables,
        undone=old.undone,
        quoted=tuple(each for quotation in quotations for each in sentences(quotation)),
        injections_told=tuple(told),
    )


def _attributed(text: str, old: Sequence[DialogueChunk]) -> Iterator[DialogueChunk]:
    """A speech that the author left as it was keeps its speaker."""
    for chunk in old:
        speech = chunk.text.strip()
        if chunk.speaker != NARRATOR and speech and speech in text:
            before, _, after = text.partition(speech)
            text = after.lstrip()
            yield DialogueChunk(text=before)
            yield chunk.but(text=speech + after.removesuffix(text))
    yield DialogueChunk(text=text)
