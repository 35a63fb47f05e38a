"""Settings, read from `TINGCHAO_*` environment variables."""

from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, FilePath, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from indexer.history import UNDO_DAYS
from outbound import AllowList
from recommend.settings import RecommendSettings

Interval = Annotated[float, Field(ge=0, le=366 * 86_400)]
LogLevel = Literal["debug", "info", "warning", "error"]


def _an_allow_list(text: str) -> str:
    AllowList.parse(text)
    return text


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TINGCHAO_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        hide_input_in_errors=True,
        frozen=True,
    )

    home: Path = Field(
        default_factory=lambda: user_data_path("tingchao"),
        description="The embedded node's data folder.",
    )
    index: str = Field(
        default="tingchao",
        pattern=r"^[a-z0-9][a-z0-9_-]{0,99}$",
        description="The prefix of every index.",
    )
    time_zone: ZoneInfo = Field(
        default=ZoneInfo("Asia/Shanghai"),
        description="Where days break, how times are shown, and the zone of times that name none.",
    )

    node_port: int = Field(
        default=9270, ge=1, le=65535, description="The port that the embedded node tries first."
    )
    node_heap: str = Field(
        default="1g", pattern=r"^[1-9][0-9]*[mg]$", description="The embedded node's Java heap."
    )
    conda_mirror: SecretStr | None = Field(
        default=None, description="The URL of a mirror of conda-forge, for the embedded install."
    )

    es_url: SecretStr | None = Field(
        default=None,
        description="Your cluster, or several of its nodes with commas. Unset: the embedded node.",
    )
    es_user: str = Field(default="elastic", description="The user for the password.")
    es_password: SecretStr | None = Field(default=None, description="The cluster's password.")
    es_api_key: SecretStr | None = Field(
        default=None, description="An encoded Elasticsearch API key, in place of a password."
    )
    es_ca_file: FilePath | None = Field(default=None, description="The cluster's CA certificate.")
    es_timeout: float = Field(default=30, gt=0, description="Seconds to wait for a search.")
    shards: int = Field(default=1, ge=1, le=64, description="Shards of each new large index.")
    replicas: int | None = Field(
        default=None, ge=0, description="Replicas of each new index. Unset: one if a node is free."
    )

    api_token: SecretStr | None = Field(
        default=None, description="A shared token with an administrator's rights."
    )
    read_token: SecretStr | None = Field(
        default=None, description="A second token, for people who only search."
    )
    mcp_token: SecretStr | None = Field(
        default=None, description="The token under which `tingchao mcp` acts."
    )
    always_sign_in: bool = Field(
        default=False, description="Even the account that runs the service has to sign in."
    )
    allowed_hosts: str = Field(
        default="", description="Host names that the service answers to, with commas."
    )
    cors_origins: str = Field(
        default="", description="Origins whose pages may call the API, with commas."
    )

    private_addresses: Annotated[str, AfterValidator(_an_allow_list)] = Field(
        default="", description="Private hosts and networks that may be fetched, with commas."
    )

    collect_interval: Interval = Field(
        default=5, description="Seconds between the service's looks at its sources. 0: never."
    )
    collect_map: str = Field(
        default="", description="COLUMN=FIELD, with commas, for the watched folder and Kafka."
    )
    watch_folder: Path | None = Field(
        default=None, description="The service imports its new and growing files."
    )
    kafka_brokers: str = Field(default="", description="Kafka's host:port, with commas.")
    kafka_articles_topic: str = Field(default="", description="The service reads its articles.")
    kafka_events_topic: str = Field(default="", description="The service reads its events.")
    kafka_options: dict[str, str | int | bool] = Field(
        default={}, repr=False, description="A JSON object of librdkafka's options."
    )

    webhook_url: SecretStr | None = Field(
        default=None, description="For alerts of monitors that have no channel of their own."
    )
    webhook_format: Literal["json", "wecom", "dingtalk", "feishu"] = Field(
        default="json", description="The message format that the webhook takes."
    )
    webhook_secret: SecretStr | None = Field(
        default=None, description="The signing secret of a DingTalk or Feishu bot."
    )
    public_url: str | None = Field(
        default=None,
        pattern=r"^https?://[^\s/?#]+/?$",
        description="Where links in alerts lead. Unset: the address that the service listens on.",
    )
    smtp_host: str | None = Field(default=None, description="The mail server, for e-mail channels.")
    smtp_security: Annotated[Literal["ssl", "starttls", "none"], BeforeValidator(str.lower)] = (
        Field(default="ssl", description="How the connection to it is secured.")
    )
    smtp_port: int | None = Field(
        default=None, ge=1, le=65535, description="Unset: 465, 587 or 25, by the security."
    )
    smtp_user: str | None = Field(default=None, description="Its user.")
    smtp_password: SecretStr | None = Field(default=None, description="Its password.")
    smtp_from: str | None = Field(default=None, description="The sender. Unset: the user.")

    auto_upgrade: bool = Field(
        default=True, description="The service rebuilds an index of an earlier release by itself."
    )
    alert_interval: Interval = Field(
        default=60, description="Seconds between the service's checks of monitors. 0: never."
    )
    briefing_interval: Interval = Field(
        default=60, description="Seconds between its looks for briefings that are due. 0: never."
    )
    recommend_interval: Interval = Field(
        default=86_400, description="Seconds between its builds of recommendations. 0: never."
    )
    clean_up_interval: Interval = Field(
        default=300, description="Seconds between its removals of what is left over. 0: never."
    )
    undo_days: int = Field(
        default=UNDO_DAYS, ge=1, le=36_500, description="Days in which an import can be undone."
    )
    retention_days: int = Field(
        default=0, ge=0, le=36_500, description="The service deletes older articles. 0: never."
    )
    log_level: Annotated[LogLevel, BeforeValidator(str.lower)] = Field(
        default="info", description="The least that the service logs."
    )

    recommend: RecommendSettings = RecommendSettings()


def revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
