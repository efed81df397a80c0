"""The bus: durable commands and queries with a deadline, in one process or over RabbitMQ."""

from fablewire.shared.bus.base import Bus, Handler

__all__ = ["Bus", "Handler"]
