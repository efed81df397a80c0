"""The language of a playthrough that moves to a newer version of its story."""

from fablewire.memory.rules.upgrading import incompatible
from fablewire.memory.standing import Standing
from fablewire.shared.domain.playbook import Playbook
from fablewire.shared.language import translation_for
from fablewire.shared.language._tags import english_name, nearest


def language_kept(old: Playbook, new: Playbook, standing: Standing) -> str:
    """The translation in which the player goes on. One who read the original need not have one."""
    if nearest(old.manner.language, new.languages):
        return translation_for(new, old.manner.language)
    if standing.language:
        raise incompatible(f"The new version is not in {english_name(standing.language)}.")
    return ""
