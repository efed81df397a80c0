"""The proof's question, answered by playing every state with the play rule."""

from itertools import product

from fablewire.shared.plot.game import Game
from fablewire.shared.plot.position import Position
from fablewire.shared.world.canon import fold
from fablewire.shared.world.changes import Move


def worlds(playbook):
    """Without the oar and, if anything asks, with it."""
    given = Move(entity_id="oar", value=playbook.world.player_id)
    return [playbook.world, *[fold(playbook.world, [given])] * playbook.reads_canon]


def bare(position):
    """All of it that bears on what may follow."""
    counts = dict.fromkeys(sorted(position.counts), 1)
    return position.but(dice={}, counts=counts, scene=None, beat_scene=None).model_dump_json()


class _Unrolled(Exception):
    pass


def every_fall(game, move, rolled=()):
    """The outcome of a move for each way that the dice can fall."""
    left = list(rolled)

    def dice(sides):
        if not left:
            raise _Unrolled(sides)
        return left.pop(0)

    try:
        return [move(game.turn(dice))]
    except _Unrolled as die:
        faces = range(1, die.args[0] + 1)
        return [each for face in faces for each in every_fall(game, move, (*rolled, face))]


def after_free_play(game):
    """Every way that it can leave the numbers, some of which may bring an option due."""
    free = {name: each for name, each in game.playbook.state.items() if each.free}
    at = game.position

    def reach(name):
        now, variable = at.values[name], free[name]
        least = now if variable.free == "up" else variable.min
        return range(least, (now if variable.free == "down" else variable.max) + 1)

    for values in product(*map(reach, free)) if free else ():
        moved = at.but(values=at.values | dict(zip(free, values, strict=True)))
        yield Game(game.playbook, moved, game.world)


def explore(playbook, most=4000):
    """The positions from which no ending is sure, and the options taken. None if too large."""
    taken, sure = set(), {}

    def results(game, move):
        outcomes = every_fall(game, move)
        taken.update(key for each in outcomes for key in each.position.counts)
        return {bare(each.position) for each in outcomes}

    theirs = {name: each for name, each in playbook.state.items() if each.set_by == "game"}
    settings = [{name: n} for name, each in theirs.items() for n in range(each.max + 1)]
    pending = list(results(Game.new(playbook), lambda turn: turn.begin()))
    for at in pending:
        if at in sure:
            continue
        sure[at] = []
        for game in (
            Game(playbook, Position.model_validate_json(at), world) for world in worlds(playbook)
        ):
            if game.ending:
                continue
            moves = [lambda turn, each=each: turn.take(each.id) for each in game.choices()]
            moves += [lambda turn, each=each: turn.set(each) for each in settings]
            sure[at].append({to for move in moves for to in results(game, move)})
            pending += sure[at][-1]
            for hidden in (each for each in game.open_options() if not each.label):
                pending += results(game, lambda turn, hidden=hidden: turn.take(hidden.id))
            for moved in after_free_play(game):
                pending += results(moved, lambda turn: turn.go_on())
        if len(sure) > most:
            return None
    safe = set()
    while more := {a for a in sure.keys() - safe if all(safe & ways for ways in sure[a])}:
        safe |= more
    return sure.keys() - safe, taken


def replay(playbook, steps):
    """Plays a diagnostic's route, which must be open at each step. Returns where it ends."""
    game = Game.new(playbook)
    for step in steps:
        world = worlds(playbook)[-1 if "carrying(oar)" in step.canon else 0]
        game, rolls = Game(playbook, game.position, world), list(step.rolls)
        if step.kind == "free":
            wanted = game.position.values | step.moved
            (game,) = (each for each in after_free_play(game) if each.position.values == wanted)
        turn = game.turn(lambda _, rolls=rolls: rolls.pop(0))
        if step.kind == "opening":
            turn.begin()
        elif step.kind == "free":
            turn.go_on()
        elif step.kind == "set":
            turn.set({step.id: int(step.label.rpartition(" ")[2])})
        else:
            open_now = game.choices() if step.kind == "choice" else game.open_options()
            assert step.id in {each.id for each in open_now}
            turn.take(step.id)
        assert not rolls
        game = turn.game
    return game
