"""Calls about transport tasks."""

from aiohttp import web

from schemas.record import BadRecord
from schemas.transport.messages import AboutTask, AcsFeedback, CallbackResult, CreateTask
from streams.web.kafka import Receipt, hand_over, look_up, passed_on, write
from streams.web.routes import Call, Routes

feedback_routes = Routes()
routes = Routes()


@feedback_routes.post("/api/task/transport/acs-feedback", "feedback", gives=Receipt)
async def report_progress(call: Call, items: list[AcsFeedback | BadRecord]) -> web.Response:
    """Takes an ACS's feedback, and answers once Kafka has it."""
    return await hand_over(call, items)


@routes.post("/rpc-api/task/transport/create", "upstream", "operate", gives=dict)
async def create_task(call: Call, creation: CreateTask) -> web.Response:
    """Creates a task."""
    return passed_on(await write(call, creation))


@routes.post("/rpc-api/task/transport/callback-result", "upstream", gives=dict)
async def answer_event(call: Call, callback: CallbackResult) -> web.Response:
    """Takes an owner's answer to a task's event."""
    return passed_on(await write(call, callback))


@routes.get("/api/task/transport/{taskId}", "read", gives=dict)
async def get_task(call: Call, task: AboutTask) -> web.Response:
    """One task."""
    return passed_on(await look_up(call, "transport", task.key(), task.key()))
