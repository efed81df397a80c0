"""Requests that add a turn at the head of a playthrough."""

from collections.abc import Callable
from typing import Final

from fablewire.memory.handlers import stories
from fablewire.memory.records.standing import Standing
from fablewire.memory.rules import actions, lines, plot
from fablewire.memory.rules.rewriting import rewritten
from fablewire.memory.rules.telling import Audience
from fablewire.memory.rules.upgrades import past, upgrading
from fablewire.memory.rules.upgrades.carrying import carried, language_kept
from fablewire.memory.store.caches import Edition
from fablewire.memory.store.play import injections, tree
from fablewire.memory.store.play.playthroughs import StoredPlaythrough
from fablewire.memory.store.play.tree import StoredTurn
from fablewire.memory.transaction.unit_of_work import UnitOfWork
from fablewire.memory.turns import lifecycle, prefetch
from fablewire.shared.api.turns import Action, DialogueChunk, MutationBatch, Take, Turn
from fablewire.shared.errors import Refusal, out_of_tokens
from fablewire.shared.language import translation_for
from fablewire.shared.language.changing import canon_reworded, relabelled
from fablewire.shared.messages.playing import (
    AddScene,
    CancelTurn,
    ChangeLanguage,
    EditWorld,
    GetFreeText,
    Inject,
    Once,
    OpenTurn,
    ReadAgain,
    ResendTurn,
    RetryTurn,
    RewriteTurn,
    Upgrade,
)
from fablewire.shared.plot.game import Game
from fablewire.shared.plot.lines import speakers
from fablewire.shared.plot.playbook import Injection
from fablewire.shared.schema import new_id
from fablewire.shared.world.canon import fold
from fablewire.shared.world.changes import Change, RaiseLoop

WORLD_BYTES: Final = 10 << 20
"""A world must fit in one message, with room for what play adds to it."""
_NOBODY: Final = Audience((), confidential=False)


def open_turn(work: UnitOfWork, query: OpenTurn) -> Turn:
    def draft(playthrough: StoredPlaythrough, head: StoredTurn) -> str:
        if query.action.parent_id not in (None, head.id):
            detail = f'The head is "{head.id}", not "{query.action.parent_id}".'
            raise Refusal(409, "stale_parent", detail)
        known, playbook = work.canon(head), work.playbook(head)
        limits = known if query.by_player else None
        action = actions.resolve(query.action, head.turn, lifecycle.reader_at(work, head), limits)
        _must_afford(work, playthrough, action)
        stored = lifecycle.draft_after(work, playthrough, head, action)
        if (
            plot.is_the_games(action)
            and not plot.step(playbook, stored.standing, known.world, action).entering
        ):
            _commit_at_once(work, playthrough, stored, _wordless(head, ()), _NOBODY)
        elif take := prefetch.take_out(work, playthrough, action):
            lifecycle.tell_prepared(work, playthrough, stored, take)
        else:
            lifecycle.open_turn(work, playthrough, stored)
        return stored.id

    return _at_head(work, query.once, query.playthrough_id, draft)


def get_free_text(work: UnitOfWork, query: GetFreeText) -> str:
    playbook = work.playbook(latest(work, work.playthrough(query.playthrough_id)))
    return actions.free_text(query.action, playbook)


def retry_turn(work: UnitOfWork, query: RetryTurn) -> Turn:
    def act() -> str:
        playthrough = idle(work, query.playthrough_id)
        last = latest(work, playthrough)
        action = last.turn.action.but(note=query.note)
        is_told = plot.is_the_games(action) and last.turn.prose
        if action.kind not in ("opening", "choice", "click", "text") and not is_told:
            detail = f'The head is a turn of kind "{action.kind}", which the narrator did not tell.'
            raise Refusal(409, "not_retryable", detail)
        if query.note:
            actions.must_allow_note(query.note, work.playbook(last), by_player=query.by_player)
        _must_afford(work, playthrough, action)
        prefetch.take_out(work, playthrough)
        stored = _another_take(work, playthrough, last, action)
        lifecycle.open_turn(work, playthrough, stored)
        return stored.id

    return work.for_clients(work.stored(work.once(query.once, act)))


def cancel_turn(work: UnitOfWork, query: CancelTurn) -> Turn:
    """A commit takes the same lock, so whichever comes second finds the turn over."""

    def act() -> str:
        playthrough = work.playthrough(query.playthrough_id)
        stored = work.turn_of(playthrough, query.turn_id)
        if playthrough.open_turn_id == stored.id:
            lifecycle.cancel(work, playthrough, stored)
        return stored.id

    return work.for_clients(work.stored(work.once(query.once, act)))


def resend_turn(work: UnitOfWork, query: ResendTurn) -> Turn:
    def act() -> str:
        playthrough = idle(work, query.playthrough_id)
        failed = work.turn_of(playthrough, query.turn_id)
        if playthrough.failed_turn_id != failed.id:
            detail = f'The turn "{failed.id}" did not fail, or play has gone on since.'
            raise Refusal(409, "not_retryable", detail)
        parent, action = tree.get(work.connection, failed.parent_id), failed.turn.action
        _must_afford(work, playthrough, action)
        prefetch.take_out(work, playthrough)
        stored = lifecycle.draft(
            work, playthrough, parent, action, failed.playbook_id, failed.standing
        )
        lifecycle.open_turn(work, playthrough, stored)
        return stored.id

    return work.for_clients(work.stored(work.once(query.once, act)))


def rewrite_turn(work: UnitOfWork, query: RewriteTurn) -> Turn:
    def act() -> str:
        playthrough = idle(work, query.playthrough_id)
        old = work.turn_of(playthrough, query.turn_id)
        if not old.turn.prose:
            raise Refusal(409, "not_rewritable", f'The turn "{old.id}" has no prose.')
        stored = _another_take(work, playthrough, old, old.turn.action.but(note=""))
        is_scene = old.turn.action.kind == "scene"
        audience = Audience(old.standing.witnesses, old.standing.confidential) if is_scene else None
        take = rewritten(old.turn, old.standing.quotations(old.turn.prose), query.text)
        named = speakers(work.playbook(old).speakers, work.canon(old).world)
        spans = lines.of_rewrite(old.turn, old.standing.spans, take.prose, named)
        was, now = stored.standing.position.values, old.standing.position.values
        free = (name for name, each in work.playbook(old).state.items() if each.free)
        moved = {name: int(now[name]) - int(was.get(name, now[name])) for name in free}
        take = take.but(spans=spans, moved=moved)
        return _commit_at_once(work, playthrough, stored, take, audience)

    return work.for_clients(work.stored(work.once(query.once, act)))


def _another_take(
    work: UnitOfWork, playthrough: StoredPlaythrough, old: StoredTurn, action: Action
) -> StoredTurn:
    """A draft beside a turn, with its seed and its answers from canon, and so with its move."""
    was = old.standing
    if parent := tree.get(work.connection, old.parent_id):
        standing = parent.standing.but(answers=was.answers, retold=True)
    else:
        position = Game.new(work.playbook(old), was.position.seed).position
        standing = Standing(
            story_version=was.story_version,
            player_id=was.player_id,
            language=was.language,
            position=position,
        )
    return lifecycle.draft(work, playthrough, parent, action, old.playbook_id, standing)


def add_scene(work: UnitOfWork, query: AddScene) -> Turn:
    def tell(playthrough: StoredPlaythrough, head: StoredTurn) -> str:
        world, names = work.canon(head).world, query.scene.witnesses
        witnesses = tuple(actions.named(world, name, "character") for name in names or ())
        audience = None if names is None else Audience(witnesses, confidential=True)
        stored = lifecycle.draft_after(work, playthrough, head, Action(kind="scene"))
        spans = lines.labelled(query.scene.text, speakers(work.playbook(head).speakers, world))
        take = Take(dialogue_chunks=(DialogueChunk(text=query.scene.text),), spans=spans)
        return _commit_at_once(work, playthrough, stored, take, audience)

    return _at_head(work, query.once, query.playthrough_id, tell)


def edit_world(work: UnitOfWork, query: EditWorld) -> Turn:
    def edit(playthrough: StoredPlaythrough, head: StoredTurn) -> str:
        world = work.canon(head).world
        changes = actions.effects(query.edit.effects, world, "edited")
        edited = fold(world, changes)
        # A new thread is given its id, and so its place in the world, only when it is committed.
        opens_a_thread = any(isinstance(change, RaiseLoop) for change in changes)
        if query.edit.must_change and edited == world and not opens_a_thread:
            raise Refusal(422, "no_change", "Nothing was changed: canon is that way already.")
        if len(edited.model_dump_json().encode()) > WORLD_BYTES:
            raise Refusal(413, "too_large", f"A world may be at most {WORLD_BYTES >> 20} MiB.")
        stored = lifecycle.draft_after(work, playthrough, head, Action(kind="edit"))
        return _commit_at_once(work, playthrough, stored, _wordless(head, changes), _NOBODY)

    return _at_head(work, query.once, query.playthrough_id, edit)


def read_again(work: UnitOfWork, query: ReadAgain) -> Turn:
    def reread(playthrough: StoredPlaythrough, head: StoredTurn) -> str:
        target, way = (
            work.turn_of(playthrough, query.turn_id),
            tree.branch(work.connection, head.id),
        )
        if not tree.is_on(way, target):
            raise Refusal(409, "not_on_branch", f'The turn "{target.id}" is not on this branch.')
        action = Action(kind="reread", target_id=target.id)
        later = tree.descend(work.connection, way, target.number)
        readings = [target, *(each for each in later if each.turn.action == action)]
        if not target.turn.prose or readings[-1].turn.extraction.status != "skipped":
            raise Refusal(409, "not_skipped", f'The turn "{target.id}" has no unread prose.')
        stored = lifecycle.draft_after(work, playthrough, head, action)
        take = _wordless(head, ()).but(needs_reading=True)
        audience = Audience(target.standing.witnesses, target.standing.confidential)
        return _commit_at_once(work, playthrough, stored, take, audience)

    return _at_head(work, query.once, query.playthrough_id, reread)


def upgrade(work: UnitOfWork, query: Upgrade, proved: upgrading.Landing | None = None) -> None:
    """Raises `Unproved` if the player would land anywhere in a story with state but `proved`."""

    def move(playthrough: StoredPlaythrough, head: StoredTurn) -> str:
        newest = stories.newest_ready(work, playthrough.story_id)
        current = (head.standing.story_version, head.playbook_id)
        # An imported save may be ahead of this server.
        if not newest or newest[:2] == current or newest.version < head.standing.story_version:
            return head.id
        if query.by_player and stories.is_withheld(work, playthrough, head, newest):
            cause = (
                "This game is unverified"
                if playthrough.unverified
                else "The story is no longer public"
            )
            raise Refusal(403, "forbidden", f"{cause}, so upgrading needs the API key.")
        old, whole = work.playbook(head), work.playbooks.get(work.connection, newest.playbook_id)
        language = language_kept(old, whole, head.standing)
        new = work.playbooks.told_in(work.connection, newest.playbook_id, language)
        added_by_polish = {beat.id for beat in old.beats if beat.role != "beat"}
        branch = list(tree.descend(work.connection, tree.branch(work.connection, head.id)))
        history = past.in_present_ids([(each.turn, each.standing) for each in branch])
        read = [beat for turn, _ in history for beat in turn.beats if beat not in added_by_polish]
        editions = (Edition(playthrough.story_id, *each) for each in (current, newest[:2]))
        heirs = work.playbooks.heirs(work.connection, *editions)
        world, acted = work.canon(head).world, head.standing.clock_seconds
        # Timers run by the whole clock.
        now = head.standing.but(clock_seconds=head.standing.clock(world))
        # A translator's correction is no change to the story.
        was, own = (work.playbooks.told_in(work.connection, x[1], "") for x in (current, newest))
        standing = carried(was, own, now, read, history, heirs, world.happenings)
        if language or now.language:
            standing = standing.but(position=relabelled(new, standing.position, world))
        landing = upgrading.Landing(newest.playbook_id, standing.position, standing.unread)
        if new.has_state and landing != proved:
            raise upgrading.Unproved(landing)
        shown = work.canon(head).met | upgrading.shown_by(
            new, (heirs.recalled("beat", x) for x in read)
        )
        changes = upgrading.revisions(old, new, world, standing.position.flags, shown)
        standing = standing.but(
            story_version=newest.version, clock_seconds=acted, language=language
        )
        action = Action(kind="upgrade")
        stored = lifecycle.draft(work, playthrough, head, action, newest.playbook_id, standing)
        playthrough = work.change(playthrough, title=new.title)
        return _commit_at_once(work, playthrough, stored, _wordless(head, tuple(changes)), _NOBODY)

    _at_head(work, query.once, query.playthrough_id, move)


def change_language(work: UnitOfWork, query: ChangeLanguage) -> None:
    """The version stays, and so does the player's place: nothing needs proving."""

    def change(playthrough: StoredPlaythrough, head: StoredTurn) -> str:
        whole, was = work.playbooks.get(work.connection, head.playbook_id), head.standing
        if (language := translation_for(whole, query.language)) == was.language:
            return head.id
        told = work.playbooks.told_in(work.connection, head.playbook_id, language)
        world = work.canon(head).world
        changes = canon_reworded(whole, was.language, language, world)
        position = relabelled(told, was.position, world)
        standing = was.but(language=language, position=position, answers=())
        action = Action(kind="language")
        stored = lifecycle.draft(work, playthrough, head, action, head.playbook_id, standing)
        playthrough = work.change(playthrough, title=told.title)
        return _commit_at_once(work, playthrough, stored, _wordless(head, tuple(changes)), _NOBODY)

    _at_head(work, query.once, query.playthrough_id, change)


def inject(work: UnitOfWork, query: Inject) -> Injection:
    def act() -> str:
        playthrough, asked = work.playthrough(query.playthrough_id), query.injection
        last = latest(work, playthrough)
        world = work.canon(last).world
        injection = Injection(
            **asked.model_dump(exclude={"effects", "location_id"}),
            id=new_id("injection"),
            location_id=asked.location_id and actions.named(world, asked.location_id, "location"),
            effects=actions.effects(asked.effects, world, "injected"),
        )
        due_clock = last.standing.clock(world) + injection.after_seconds
        injections.add(work.connection, playthrough.id, injection, due_clock, work.now)
        playthrough = work.change(playthrough, revision=playthrough.revision + 1)
        prefetch.take_out(work, playthrough)
        lifecycle.prepare_replies(work, playthrough, last)
        return injection.id

    injection_id = work.once(query.once, act)
    return injections.get(work.connection, work.playthrough(query.playthrough_id).id, injection_id)


def open_opening(
    work: UnitOfWork,
    playthrough: StoredPlaythrough,
    playbook_id: str,
    version: int,
    player_id: str,
    language: str,
) -> str:
    playbook = work.playbooks.get(work.connection, playbook_id)
    game = Game.new(playbook, new_id("seed"))
    game.turn().begin()  # A story that fails in its opening is refused, before anything is stored.
    position = game.position
    standing = Standing(
        story_version=version, player_id=player_id, language=language, position=position
    )
    stored = lifecycle.draft(work, playthrough, None, Action(kind="opening"), playbook_id, standing)
    lifecycle.open_turn(work, playthrough, stored)
    return stored.id


def idle(work: UnitOfWork, playthrough_id: str) -> StoredPlaythrough:
    playthrough = work.playthrough(playthrough_id)
    if playthrough.open_turn_id:
        raise Refusal(409, "turn_open", f'The turn "{playthrough.open_turn_id}" is still open.')
    return playthrough


def latest(work: UnitOfWork, playthrough: StoredPlaythrough) -> StoredTurn:
    """The head, or while there is none, the latest try at the opening."""
    if playthrough.head_id:
        return work.stored(playthrough.head_id)
    return tree.last_made_by(work.connection, playthrough.id)


def _at_head(
    work: UnitOfWork,
    once: Once,
    playthrough_id: str,
    add: Callable[[StoredPlaythrough, StoredTurn], str],
) -> Turn:
    def act() -> str:
        playthrough = idle(work, playthrough_id)
        if playthrough.head_id is None:
            raise Refusal(409, "not_begun", "The opening failed. Retry it to begin the story.")
        return add(playthrough, work.stored(playthrough.head_id))

    return work.for_clients(work.stored(work.once(once, act)))


def _must_afford(work: UnitOfWork, playthrough: StoredPlaythrough, action: Action) -> None:
    if (
        action.kind == "text"
        and not action.choice_id
        and (reason := work.over_budget(playthrough.account()))
    ):
        raise out_of_tokens(f"{reason} Choices still work.")


def _wordless(head: StoredTurn, changes: tuple[Change, ...]) -> Take:
    """It leaves the last prose on the player's screen, so that prose's clickables stay open."""
    batch = MutationBatch(mutations=changes)
    return Take(mutation_batch=batch, clickables=head.turn.clickables, needs_reading=False)


def _commit_at_once(
    work: UnitOfWork,
    playthrough: StoredPlaythrough,
    stored: StoredTurn,
    take: Take,
    audience: Audience | None,
) -> str:
    prefetch.take_out(work, playthrough)
    lifecycle.begin(work, playthrough, stored)
    lifecycle.commit(work, playthrough, stored, take, audience)
    return stored.id
