"""Reads the settings for a command, or ends it with what is wrong."""

import click
from pydantic import ValidationError
from pydantic_settings import SettingsError

from schemas.settings import Settings


class Misconfigured(click.ClickException):
    """Starting again will not help."""

    exit_code = 78  # EX_CONFIG


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        lines = [
            (f"TASKYARD_{'.'.join(map(str, fault['loc'])).upper()}: " if fault["loc"] else "")
            + fault["msg"].removeprefix("Value error, ")
            for fault in error.errors(include_input=False)
        ]
        raise Misconfigured("\n".join(lines)) from None
    except SettingsError as error:
        raise Misconfigured(f"{error}: it must be JSON") from None
