"""Settings, read from `TASKYARD_*` variables and `.env`. Each module here holds one group."""

from pydantic_settings import BaseSettings, SettingsConfigDict

from schemas.settings.acs import AcsSettings
from schemas.settings.cleaning import CleaningSettings
from schemas.settings.http import HttpSettings
from schemas.settings.kafka import KafkaSettings
from schemas.settings.local import LocalSettings
from schemas.settings.registry import RegistrySettings
from schemas.settings.transport import TransportSettings
from schemas.settings.views import ViewSettings


class Settings(
    BaseSettings,
    KafkaSettings,
    RegistrySettings,
    HttpSettings,
    ViewSettings,
    TransportSettings,
    AcsSettings,
    CleaningSettings,
    LocalSettings,
):
    model_config = SettingsConfigDict(
        env_prefix="TASKYARD_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
    )
