"""Settings, read from the environment or `.env`, each prefixed FABLEWIRE_."""

import json
from pathlib import Path
from typing import Annotated, Final, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AliasChoices,
    AnyHttpUrl,
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    SecretStr,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_ModelUser = Literal["polish", "narrator", "extractor"]
_USERS: Final = ("polish", "narrator", "extractor")
_OF_ONE_SERVER: Final = (
    "model_key",
    "reasoning_effort",
    "temperature",
    "extra_body",
    "model_slots",
)
"""What one server takes may be refused by another, and its key must never be shown to another."""


def _json_object(body: object) -> object:
    try:
        return json.loads(body) if isinstance(body, str) else body
    except ValueError:
        raise ValueError('it must be a JSON object, such as {"top_p": 0.9}') from None


_Body = Annotated[dict[str, JsonValue] | None, NoDecode, BeforeValidator(_json_object)]
_Days = Annotated[float, Field(ge=0, le=10_000)]
_Temperature = Annotated[float | None, Field(ge=0, le=2)]
_Window = Annotated[int | None, Field(ge=512)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FABLEWIRE_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        validate_by_name=True,
    )

    # The language model
    model: str | None = None
    model_url: str | None = Field(
        default=None, validation_alias=AliasChoices("FABLEWIRE_MODEL_URL", "OPENAI_BASE_URL")
    )
    model_key: SecretStr | None = Field(
        default=None, validation_alias=AliasChoices("FABLEWIRE_MODEL_KEY", "OPENAI_API_KEY")
    )
    model_slots: PositiveInt | None = None
    """How many calls a server of one's own takes at once. Other work then gives way to players."""
    reasoning_effort: str | None = None
    temperature: _Temperature = None
    extra_body: _Body = None
    """Added to each request. A null takes a field out."""
    reasoning_tokens: NonNegativeInt = 4000
    """Added to each reply's limit, once the model has been seen to reason."""
    context_tokens: int = Field(default=8192, ge=512)
    model_concurrency: PositiveInt = 256
    first_token_seconds: PositiveFloat = 60
    next_token_seconds: PositiveFloat = 20

    # What one service has instead: see `for_service`.
    polish_model: str | None = None
    polish_model_url: str | None = None
    polish_model_key: SecretStr | None = None
    polish_model_slots: PositiveInt | None = None
    polish_reasoning_effort: str | None = None
    polish_temperature: _Temperature = None
    polish_extra_body: _Body = None
    polish_context_tokens: _Window = None
    narrator_model: str | None = None
    narrator_model_url: str | None = None
    narrator_model_key: SecretStr | None = None
    narrator_model_slots: PositiveInt | None = None
    narrator_reasoning_effort: str | None = None
    narrator_temperature: _Temperature = None
    narrator_extra_body: _Body = None
    narrator_context_tokens: _Window = None
    extractor_model: str | None = None
    extractor_model_url: str | None = None
    extractor_model_key: SecretStr | None = None
    extractor_model_slots: PositiveInt | None = None
    extractor_reasoning_effort: str | None = None
    extractor_temperature: _Temperature = None
    extractor_extra_body: _Body = None
    extractor_context_tokens: _Window = None
    _own: dict[str, str] = PrivateAttr(default_factory=dict)
    """In a service's view, the fields that stand in for the shared ones."""

    # Polish
    passage_beats: PositiveInt = 4
    repeat_residue: bool = False
    polish_concurrency: PositiveInt = 8

    # The narrator and the extractor
    narrator_max_tokens: PositiveInt = 600
    prefetch: NonNegativeInt = 2
    read_ahead: bool | None = None
    """Whether the next prompt is sent while the player reads. By default, if slots are set."""
    judge: Literal["auto", "always", "never"] = "auto"
    """Whether the narrator's model says what a typed line does. `auto`: if it passes a test."""
    extractor_max_tokens: PositiveInt = 2000
    second_look: Literal["auto", "always", "never"] = "auto"
    """Whether the reader is asked again about doubtful changes. `auto`: if it passes a test."""
    outage_seconds: NonNegativeFloat = 300
    """How long a turn waits to be read while the model is away."""
    enable_fact_extraction: bool = True
    enable_entity_updates: bool = True
    moderation_url: str | None = None
    moderation_key: SecretStr | None = None
    """By default the model's key, if the two are at the same server."""

    # Memory
    data_dir: Path = Path(".fablewire")
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """A name on the model hub, a folder, or `none` for recall by keywords alone."""
    recall_cache_megabytes: PositiveInt = 16
    """What recall may keep in memory of the branches and entities that it searched lately."""
    lease_seconds: PositiveFloat = 10
    """How long a worker may be silent before its work is given to another."""
    turn_deadline_seconds: PositiveFloat = 300
    backlog_seconds: NonNegativeFloat = 1
    """How long memory's queue may stand before it refuses new turns. 0: it never does."""

    # Retention. 0 keeps for good.
    keep_prompts_days: _Days = 30
    keep_usage_days: _Days = 90
    """After this, calls are kept only as sums by day, story, owner and purpose."""
    keep_polish_cache_days: _Days = 90
    keep_story_versions: int = Field(default=0, ge=0, le=1_000_000)
    """How many of each story's newest versions stay, besides any that is served or played."""

    # Servers
    amqp_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    database_url: SecretStr | None = None

    # The gateway. A limit of 0 is no limit.
    api_key: SecretStr | None = None
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    max_requests: PositiveInt = 10_000
    """Requests and event streams that one gateway holds at once."""
    wait_seconds: PositiveFloat = 120
    turns_per_minute: NonNegativeInt = 0
    starts_per_minute: NonNegativeInt = 10
    tokens_per_owner_per_day: NonNegativeInt = 0
    tokens_per_day: NonNegativeInt = 0
    public_turns_per_minute: NonNegativeInt = 30
    """In games that were begun without the key: for each address, and for each game."""
    public_tokens_per_day: NonNegativeInt = 1_000_000
    """For all those games together."""

    examples: bool = True
    """Whether the bundled stories are served."""
    public_examples: bool = False
    """Whether anyone may start them, though a key is set."""
    drain_seconds: PositiveFloat = 25
    """How long a service that is told to stop goes on with the work in hand."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_origins(cls, origins: object) -> object:
        if not isinstance(origins, str):
            return origins
        return tuple(origin.strip("[]\"'/") for origin in origins.replace(",", " ").split())

    @field_validator("model_url", "moderation_url", *(f"{s}_model_url" for s in _USERS))
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        try:
            return url and str(AnyHttpUrl(url))
        except ValueError:
            raise ValueError("it must look like http://localhost:11434/v1") from None

    @field_validator("model_key", "moderation_key", *(f"{s}_model_key" for s in _USERS))
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it has a character that no key has, such as a curly quote")
        return SecretStr(text) if text else None

    @field_validator("log_level", "second_look", "judge", mode="before")
    @classmethod
    def _any_case(cls, level: object) -> object:
        return level.lower() if isinstance(level, str) else level

    def model_for(self, service: _ModelUser) -> str | None:
        own: str | None = getattr(self, f"{service}_model")
        name = own or self.model
        return None if name and name.strip().lower() == "none" else name

    def for_service(self, service: _ModelUser) -> Self:
        """The settings as one service sees them, with its own in place of the shared ones."""
        url = getattr(self, f"{service}_model_url")
        elsewhere = url and not self.is_model_server(url)
        own = {
            name: f"{service}_{name}"
            for name in ("model", "model_url", "context_tokens", *_OF_ONE_SERVER)
            if getattr(self, f"{service}_{name}") is not None
            or (elsewhere and name in _OF_ONE_SERVER)
        }
        values = {name: getattr(self, field) for name, field in own.items()}
        if self.moderation_url and self.is_model_server(self.moderation_url):
            values["moderation_key"] = self.moderation_key or self.model_key
        view = self.model_copy(update=values)
        view._own = self._own | own
        return view

    @property
    def reads_ahead(self) -> bool:
        if self.read_ahead is not None:
            return self.read_ahead
        is_set = self.model_slots or self.narrator_model_slots
        return bool(is_set and self.for_service("narrator").model_slots)

    def is_model_server(self, url: str) -> bool:
        return urlsplit(url)[:2] == urlsplit(self.model_url or "https://api.openai.com")[:2]

    def variable(self, name: str) -> str:
        """The environment variable that governs a setting, for a message to name."""
        return f"FABLEWIRE_{self._own.get(name, name).upper()}"
