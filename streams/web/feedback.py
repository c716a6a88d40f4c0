"""The ACS's feedback endpoint, which workers and bridges both serve."""

from aiohttp import web

from schemas.record import BadRecord
from schemas.transport.messages import AcsFeedback
from streams.web.kafka import Receipt, hand_over
from streams.web.routes import Call, Routes

routes = Routes()


@routes.post("/api/task/transport/acs-feedback", "feedback", gives=Receipt)
async def report_progress(call: Call, items: list[AcsFeedback | BadRecord]) -> web.Response:
    """Takes an ACS's feedback, and answers once Kafka has it.

    A bad item is named in `refused` and makes the status 4xx; the others are taken all the same.
    """
    return await hand_over(call, items)
