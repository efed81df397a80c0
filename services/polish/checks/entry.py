"""The entry contract: what must be true of a story before it is polished."""

from collections import defaultdict
from dataclasses import replace
from graphlib import CycleError
from itertools import combinations, islice

from fablewire.polish.analysis.arcs import (
    BeatGraph,
    beat_graph,
    find_arcs,
    share_trunk,
)
from fablewire.polish.analysis.diagrams import NEVER, Condition, all_of, any_of
from fablewire.polish.analysis.ordering import reading_order
from fablewire.polish.analysis.plot import Plot
from fablewire.polish.checks.props import (
    check_given_away,
    check_kept_back,
    check_made_before_use,
    check_sums,
    check_unused,
    check_used_up,
)
from fablewire.polish.codes import Code, Report, quoted
from fablewire.polish.story import MOST_PATHS, Story, StoryBeat, label_key
from fablewire.shared.plot.playbook import Path


def admit(story: Story, report: Report) -> Plot | None:
    """Reports every fault that can be found. None if the story's routes cannot be worked out."""
    check_unused(story, report)
    check_sums(story, report)
    check_kept_back(story, report)
    check_given_away(story, report)
    graph = beat_graph(story.beats)
    sound = _check_membership(story, report)
    try:
        any_order = graph.any_order()
    except CycleError:
        _report_cycles(story, graph, report)
        return None
    if not (sound and story.whole):
        return None
    filed, story = story, share_trunk(story, graph, any_order)
    arcs, lies_on = find_arcs(story, graph, any_order)
    plot = Plot.traced(story, arcs, reading_order(story, arcs, graph, any_order, lies_on), lies_on)
    _check_intersections(plot, filed, report)
    _check_reached(plot, report)
    _check_forks(plot, report)
    _check_labels(plot, report)
    if not story.beats or not _check_paths(plot, report):
        return plot
    _check_endings(plot, report)
    _check_commits(plot, report)
    _check_requires(plot, report)
    check_made_before_use(plot, report)
    check_used_up(plot, report)
    return _with_roles(plot, report)


def _check_labels(plot: Plot, report: Report) -> None:
    """Where a path has an `if`, the proof of state says whether its twin is ever open with it."""
    story = plot.story
    for fork in story.forks:
        alike = defaultdict(list)
        for path in (path for path in fork.paths if path.id not in story.path_conditions):
            alike[label_key(path.label)].append(path)
        for one, other in (pair for paths in alike.values() for pair in combinations(paths, 2)):
            if all_of(_offered(plot, path) for path in (one, other) if path.requires):
                message = f'paths {quoted([one.id, other.id])} are both offered as "{other.label}".'
                report.add(Code.SAME_LABEL, story.places["path", other.id], message)


def _offered(plot: Plot, path: Path) -> Condition:
    sets = plot.arcs.sets
    steps = (step for own in plot.routes.exits.values() for step in own if path.id in step.takes)
    return sets.forget(any_of(step.when for step in steps), plot.arcs.fork_of[path.id])


def _check_requires(plot: Plot, report: Report) -> None:
    """A path with no rival is everybody's, though only some may read its beats."""
    story, told = plot.story, plot.routes.told
    readers: dict[str, Condition] = defaultdict(lambda: NEVER)
    for key, beat in plot.beats.items():
        for path in beat.paths:
            readers[path] |= told[key]
    gated = [
        *(("beat", key, beat.requires, told[key]) for key, beat in plot.beats.items()),
        *(("path", key, path.requires, readers[key]) for key, path in plot.arcs.paths.items()),
    ]
    for kind, key, requires, admitted in gated:
        for path in (path for path in requires if path not in plot.arcs.paths):
            if not admitted <= readers[path]:
                message = f'{kind} "{key}" requires "{path}", which has no rival. So everyone '
                message += "passes, even those who never read its beats."
                where = plot.beats[key].where if kind == "beat" else story.where(kind, key)
                report.add(Code.IDLE_REQUIRES, where, message)


def _check_membership(story: Story, report: Report) -> bool:
    dilemma_of = {path.id: d.id for d in story.frame.dilemmas for path in d.paths}
    mixed = [b for b in story.beats.values() if len({*map(dilemma_of.get, b.paths)}) > 1]
    for beat in mixed:
        message = f'beat "{beat.id}" is on paths of different dilemmas: {quoted(beat.paths)}.'
        report.add(Code.MIXED_PATHS, beat.where, message)
    return not mixed


def _report_cycles(story: Story, graph: BeatGraph, report: Report) -> None:
    import networkx as nx

    links: nx.DiGraph[str] = nx.DiGraph()
    links.add_nodes_from(graph.children)
    links.add_edges_from((key, child) for key, own in graph.children.items() for child in own)
    in_file = {key: n for n, key in enumerate(story.beats)}
    for knot in nx.strongly_connected_components(links):
        first = min(knot, key=in_file.__getitem__)
        if last := next((parent for parent in graph.parents[first] if parent in knot), None):
            loop = " → ".join([*nx.shortest_path(links, first, last), first])
            message = f"these beats form a cycle, each coming after the one before: {loop}."
            report.add(Code.CYCLE, story.beats[first].where, message)


def _check_intersections(plot: Plot, filed: Story, report: Report) -> None:
    arcs = plot.arcs
    for scene in plot.story.intersections:
        for one, other in combinations((plot.story.beats[key] for key in scene[:MOST_PATHS]), 2):
            pair, paths = quoted([one.id, other.id]), filed.beats[one.id].paths
            if not arcs.fits(one) & arcs.fits(other):
                message = f"beats {pair} share a scene, but are on rival paths: nobody reads both."
                report.add(Code.INTERSECTION, other.where, message)
            elif filed.imported and len(paths) == 1 and paths == filed.beats[other.id].paths:
                message = f'beats {pair} intersect, but are on the same path, "{paths[0]}".'
                report.add(Code.INTERSECTION, other.where, message)


def _check_reached(plot: Plot, report: Report) -> None:
    for beat in plot.story.beats.values():
        if beat.id not in plot.beats:
            cause, fix = _why_unread(plot, beat)
            message = f'no player reads beat "{beat.id}", so it is left out: {cause}.'
            report.add(Code.UNREACHABLE, beat.where, message, fix)


def _why_unread(plot: Plot, beat: StoryBeat) -> tuple[str, str]:
    if plot.lies_on[beat.id] and beat.requires:
        return f"nobody who comes to it has taken {quoted(beat.requires)}", ""
    if plot.lies_on[beat.id]:
        return "it lies on a path that is not open to anyone who gets that far", ""
    if not beat.after:
        return "nothing that follows it is read", ""
    if beat.paths and any_of(plot.lies_on[parent] for parent in beat.after):
        cause = f"it is on path {quoted(beat.paths)}, whose players never read {quoted(beat.after)}"
        return cause, "Say which beat it comes `after`. Unless told, it follows the one above it."
    return f"it follows {quoted(beat.after)}, and no route leads through both", ""


def _check_forks(plot: Plot, report: Report) -> None:
    routes, arcs = plot.routes, plot.arcs
    if forking := [step for step in routes.exits[None] if step.takes]:
        first = dict.fromkeys(step.target for step in routes.exits[None])
        fork = arcs.forks[arcs.fork_of[forking[0].takes[0]]]
        message = f'the story opens on a fork: no beat comes before {quoted(first)}, where "'
        message += f'{fork.id}" is decided.'
        report.add(Code.FORK_AT_START, plot.beats[forking[0].target].where, message)
    for key, beat in plot.beats.items():
        chosen = {path for step in routes.entries[key] for path in step.takes}
        if early := [path for path in beat.requires if path in chosen and path not in beat.paths]:
            message = f'beat "{key}" requires {quoted(early)} before its fork, so the player is '
            report.add(Code.EARLY_CHOICE, beat.where, f"{message}made to choose here.")
    for halt in routes.halts:
        if halt.fork is not None:
            fork = arcs.forks[halt.fork]
            place = f'after beat "{halt.beat}"' if halt.beat else "at the start"
            message = f'{place}, a player can find no path of "{fork.id}" open.'
            where = plot.story.places["dilemma", fork.id]
            report.add(Code.NOTHING_OPEN, where, message, route=routes.route(halt.when, halt.beat))


def _check_paths(plot: Plot, report: Report) -> bool:
    own = defaultdict(list)
    for beat in plot.story.beats.values():
        own[beat.paths].append(beat.id)
    empty = [p for p in plot.arcs.paths.values() if plot.beats.keys().isdisjoint(own[p.id,])]
    for path in empty:
        beats, fix = own[path.id,], ""
        if not beats:
            fork = plot.arcs.forks[plot.arcs.fork_of[path.id]]
            rivals = [beat for rival in fork.paths for beat in own[rival.id,][:1]]
            beside = f", to set beside {quoted(rivals)}" if rivals else ""
            message = f'path "{path.id}" has no beat of its own{beside}.'
        elif path.requires and any(plot.lies_on[beat] for beat in beats):
            message = f'path "{path.id}" is never open: nobody at its fork has taken '
            message += f"{quoted(path.requires)}."
            fix = "Require only paths that a player can take before this fork."
        else:
            message = f'path "{path.id}" has no beat that a player can reach: {quoted(beats[:5])}.'
            fix = _why_unread(plot, plot.story.beats[beats[0]])[1]
        report.add(Code.EMPTY_PATH, plot.story.places["path", path.id], message, fix)
    return not empty


def _check_endings(plot: Plot, report: Report) -> None:
    routes = plot.routes
    for key, beat in plot.beats.items():
        if beat.ending and key not in plot.endings:
            later = plot.story.beats[plot.children[key][0]]
            message = f'beat "{later.id}" comes after "{key}", which is an ending.'
            fix = "Say which beat it comes `after`, or remove the `ending`."
            report.add(Code.AFTER_ENDING, later.where, message, fix)
        for step in islice(routes.exits[key], 1 if key in plot.endings else 0):
            message = f'beat "{key}" is an ending, as nothing comes after it, but a player who '
            message += f'reads it also reads the ending "{step.target}".'
            route = routes.route(step.when, step.target)
            report.add(Code.AFTER_ENDING, beat.where, message, route=route)
    for halt in routes.halts:
        if halt.fork is None:
            last = plot.story.beats[halt.beat or plot.order[0]]
            message = f'a player can get as far as beat "{last.id}" and never reach an ending.'
            report.add(Code.DEAD_END, last.where, message, route=routes.route(halt.when, halt.beat))


def _check_commits(plot: Plot, report: Report) -> None:
    routes, sets = plot.routes, plot.arcs.sets
    committed: dict[int, Condition] = {}
    for key, beat in plot.beats.items():
        for fork in (plot.arcs.variable[d] for d in beat.commits if d in plot.arcs.variable):
            if twice := committed.get(fork, NEVER) & routes.told[key]:
                message = f'beat "{key}" commits "{plot.arcs.forks[fork].id}" a second time.'
                report.add(Code.COMMITS, beat.where, message, route=routes.route(twice, key))
            committed[fork] = committed.get(fork, NEVER) | routes.told[key]
    finishers = any_of(told for key, told in routes.told.items() if key in plot.endings)
    for fork, commits in committed.items():
        deciders = finishers & routes.decisions[fork][1][-1]
        if missed := deciders - commits:
            dilemma = plot.arcs.forks[fork]
            path = dilemma.paths[sets.values(missed, fork)[0]]
            message = f'a player can take path "{path.id}" and read no beat that commits it.'
            report.add(Code.COMMITS, plot.story.places["path", path.id], message)


def _with_roles(plot: Plot, report: Report) -> Plot:
    """Checks each stated role against what the paths do, and fills in the others."""
    rejoins: dict[str, str] = {}
    for beat, variables in plot.routes.rejoins.items():
        for variable in variables:
            rejoins.setdefault(plot.arcs.forks[variable].id, beat)
    story, hard = plot.story, set()
    for fork in story.forks:
        where = story.places["dilemma", fork.id]
        if fork.id in story.unstated_roles:
            hard |= {fork.id} - rejoins.keys()
        elif fork.role == "hard" and fork.id in rejoins:
            message = f'dilemma "{fork.id}" is hard, but its paths rejoin at "{rejoins[fork.id]}".'
            report.add(Code.HARD_REJOINS, where, message)
        elif fork.role == "soft" and fork.id not in rejoins:
            message = f'dilemma "{fork.id}" is soft, but its paths never rejoin.'
            report.add(Code.SOFT_NEVER_REJOINS, where, message)
    if not hard:
        return plot
    dilemmas = tuple(d.but(role="hard") if d.id in hard else d for d in story.frame.dilemmas)
    return replace(plot, story=replace(story, frame=story.frame.but(dilemmas=dilemmas)))
