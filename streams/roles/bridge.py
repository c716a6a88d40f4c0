from schemas.registry import open_codec
from schemas.settings import Settings
from sinks.acs.bridge import run_bridge
from sinks.acs.dispatcher import UnusableProtocol
from sinks.health import Health
from sinks.kafka import Publisher
from streams.roles.configuration import Misconfigured
from streams.roles.serving import serving
from streams.runtime.topics import ensure_topics
from streams.web.app import role_app


async def work(settings: Settings) -> None:
    health = Health()
    codec = await open_codec(settings, health)
    async with (
        Publisher(settings, codec) as publisher,
        serving(role_app(settings, health, publisher), settings.http_host, settings.bridge_port),
    ):
        await ensure_topics(settings, health)
        try:
            await run_bridge(settings, codec, health)
        except UnusableProtocol as error:
            raise Misconfigured(str(error)) from None
