"""Compiles a story file into a playbook, and proves every route playable."""

from fablewire.shared import _moved

_moved.keep_modules()
