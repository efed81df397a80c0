"""The command that memory has left to free play."""

from fablewire.shared.api.turns import Action
from fablewire.shared.typed.commands import Command, command_in


def intent_of(action: Action) -> Command:
    """What the whole action asks for, if it is one command that takes nothing of the plot's."""
    return Command("other") if action.choice_id or action.rest else first_command(action)


def first_command(action: Action) -> Command:
    line = action.command or ("" if action.choice_id else action.text)
    if action.means or action.kind not in ("text", "click"):
        return Command("other")
    command = command_in(line)
    if action.kind == "click" and not (action.choice_id or action.barred):
        # A click speaks a line, which may be a look, or a question or a deed.
        is_look = command.verb == "look" or not line
        return Command("look", action.phrase or "") if is_look else command
    # "Wait here" and "take it", said to someone, are theirs to do.
    return command if action.to is None or command.verb in ("give", "look") else Command("other")


def is_about_the_game(action: Action) -> bool:
    """No model tells it, nor a walk that the author's ways forbid. "Help!" is a cry."""
    is_asked = first_command(action).verb in ("help", "undo") and not action.text.endswith("!")
    return not action.choice_id and (action.barred or is_asked)
