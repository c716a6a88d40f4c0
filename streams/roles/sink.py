from schemas.registry import open_codec
from schemas.settings import Settings
from sinks.health import Health
from sinks.sink import run_sink
from streams.roles.serving import serving
from streams.runtime.topics import ensure_topics
from streams.web.app import role_app


async def work(settings: Settings) -> None:
    health = Health()
    codec = await open_codec(settings, health)
    async with serving(role_app(settings, health), settings.http_host, settings.sink_port):
        await ensure_topics(settings, health)
        await run_sink(settings, codec, health)
