"""Settings, read from the environment or `.env`, each prefixed FABLEWIRE_."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AliasChoices,
    AnyHttpUrl,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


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
    polish_model: str | None = None
    narrator_model: str | None = None
    extractor_model: str | None = None
    context_tokens: int = Field(default=8192, ge=512)
    model_concurrency: PositiveInt = 256
    first_token_seconds: PositiveFloat = 60
    next_token_seconds: PositiveFloat = 20

    # Polish
    passage_beats: PositiveInt = 4
    repeat_residue: bool = False
    polish_concurrency: PositiveInt = 8

    # The narrator and the extractor
    narrator_max_tokens: PositiveInt = 600
    prefetch: NonNegativeInt = 2
    extractor_max_tokens: PositiveInt = 2000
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
    backlog_seconds: NonNegativeFloat = 3
    """How long memory's writes may queue before it refuses new turns. 0: it never does."""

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

    examples: bool = True
    """Whether the bundled stories are served."""
    drain_seconds: PositiveFloat = 25
    """How long a service that is told to stop goes on with the work in hand."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_origins(cls, origins: object) -> object:
        if not isinstance(origins, str):
            return origins
        return tuple(origin.strip("[]\"'/") for origin in origins.replace(",", " ").split())

    @field_validator("model_url", "moderation_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        try:
            return url and str(AnyHttpUrl(url))
        except ValueError:
            raise ValueError("it must look like http://localhost:11434/v1") from None

    @field_validator("model_key", "moderation_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it has a character that no key has, such as a curly quote")
        return SecretStr(text) if text else None

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: object) -> object:
        return level.lower() if isinstance(level, str) else level

    def model_for(self, service: Literal["polish", "narrator", "extractor"]) -> str | None:
        own: str | None = getattr(self, f"{service}_model")
        name = own or self.model
        return None if name and name.strip().lower() == "none" else name
