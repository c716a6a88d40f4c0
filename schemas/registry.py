"""The codec that the settings ask for."""

from schemas.codec import Codec
from schemas.settings import Settings


async def open_codec(settings: Settings) -> Codec:
    return Codec([settings.schema_dir] if settings.schema_dir else [])
