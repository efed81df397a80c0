"""What two or more services need: schemas, messages, rules and transports."""

from fablewire.shared import _moved

_moved.keep_modules()
