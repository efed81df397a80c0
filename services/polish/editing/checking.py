"""The two checks of a story that is being typed. Its `Sources` must have a name."""

from fablewire.polish.codes import Code, Report, in_file
from fablewire.polish.compiler import enter, finished, refusing, run_phases
from fablewire.polish.editing.marking import marked
from fablewire.polish.passes.passages.plan import Options
from fablewire.polish.reading import read_story
from fablewire.shared.api.drafts import DraftCheck
from fablewire.shared.api.sources import Sources
from fablewire.shared.errors import Refusal


def faults_in_reading(sources: Sources) -> DraftCheck:
    """Of its syntax and its names, which are quick to find."""
    report = Report()
    try:
        with refusing(sources.name, report):
            read_story(sources, report)
    except Refusal as refusal:
        return marked(refusal.problem.diagnostics, sources)
    return marked(in_file(report.diagnostics, sources.name), sources)


def every_fault(sources: Sources, options: Options) -> DraftCheck:
    """As `fablewire check` finds them."""
    name = sources.name
    try:
        playbook = finished(run_phases(enter(sources.to_bytes(), name, options), name), name)
    except Refusal as refusal:
        return marked(refusal.problem.diagnostics, sources)
    return marked(in_file(playbook.warnings, name), sources)


def given_up(sources: Sources, reason: object) -> DraftCheck:
    fault = Code.LIMIT.at(None, f"checking was given up: it {reason}.")
    return marked(in_file([fault], sources.name), sources)
