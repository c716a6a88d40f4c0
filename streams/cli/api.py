"""The HTTP API as the commands use it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from secrets import token_hex
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Self

import click
import httpx
import msgspec
import psutil
from pydantic.alias_generators import to_camel

from schemas.fields import MAX_BATCH_LENGTH, dump_json, parse_json
from schemas.settings.http import is_loopback
from streams.cli import output
from streams.cli.options import Refused, Unavailable

TIMEOUT = httpx.Timeout(60, connect=5)
PAUSES = (0.5, 2, 5)
"""Seconds before each further try of a call that may be repeated."""
TRY_AGAIN = {408, 429, 502, 503, 504}

Fields = Mapping[str, Any]


class NotListening(Unavailable):
    """The call certainly did not arrive."""


def given(fields: Fields) -> dict[str, Any]:
    """Options as the API names them, without those that were not given."""
    return {to_camel(name): value for name, value in fields.items() if value is not None}


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip() if "://" in url else f"http://{url.strip()}")
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or address.userinfo or (address.port or 0) > 65535:
        raise click.UsageError("--url or TASKYARD_URL must look like http://host:6066; a token goes in TASKYARD_TOKEN")
    return address


class Api:
    def __init__(self, url: str, token: str, as_json: bool) -> None:
        address, token = _address(url), token.strip()
        if not (token.isascii() and token.isprintable()):
            raise click.UsageError("TASKYARD_TOKEN must be one line of ASCII")
        self.as_json = as_json
        self.operator: str = psutil.Process().username()
        self._request_id = token_hex(12)
        self._url = str(address).rstrip("/")
        self._client = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=TIMEOUT,
            trust_env=not is_loopback(address.host),  # A proxy cannot reach our loopback, and would see the token.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get(self, path: str, query: Fields | None = None) -> Any:
        return self._open(self._send("GET", path, params=given(query or {})))["data"]

    def post(self, path: str, body: Any) -> Any:
        with self._faults_explained():
            content = dump_json(body)
        envelope = self._open(self._send("POST", path, content=content, headers={"Content-Type": "application/json"}))
        if envelope.get("msg"):
            output.say(envelope["msg"], err=True)
        return envelope["data"]

    def write(self, path: str, fields: Fields) -> Any:
        """Signs the call with the user's name, and gives it a requestId, by which it can be repeated safely."""
        body = {"requestId": self._request_id, "operator": self.operator} | given(fields)
        try:
            return self.post(path, body)
        except NotListening:
            raise
        except Unavailable as error:
            remedy = (
                f"To be sure that it takes effect once, run the command again with --request-id {body['requestId']}"
            )
            raise Unavailable(f"{error.message}\n{output.plain(remedy)}") from None

    def post_patiently(self, path: str, body: Any) -> Any:
        """For a call that takes effect once, however often it is made."""
        for pause in PAUSES:
            try:
                return self.post(path, body)
            except NotListening:
                raise
            except Unavailable:
                time.sleep(pause)
        return self.post(path, body)

    def search(self, path: str, filters: Fields, limit: int = 0) -> Iterator[Any]:
        """The items of every page. `limit` only sizes the pages."""
        page = {"next": None}
        while True:
            paging = {"limit": min(limit or MAX_BATCH_LENGTH, MAX_BATCH_LENGTH), "cursor": page["next"]}
            page = self.get(path, {**filters, **paging})
            yield from page["items"]
            if not page["next"]:
                return

    def download(self, path: str, filters: Fields, target: BinaryIO) -> None:
        if self.as_json:
            raise click.UsageError("export writes CSV; for JSON, use `list --limit 0 --json`")
        with TemporaryFile() as whole:  # So a download that breaks off writes nothing.
            with self._faults_explained(), self._client.stream("GET", path, params=given(filters)) as response:
                if not response.headers.get("Content-Type", "").startswith("text/csv"):
                    response.read()
                    self._open(response)
                whole.writelines(response.iter_bytes())
            whole.seek(0)
            if target.isatty():
                for line in whole:
                    output.say(line.decode("utf-8-sig").rstrip("\r\n"))
            else:
                copyfileobj(whole, target)

    def show_list(self, path: str, filters: Fields, limit: int, columns: Mapping[str, str]) -> None:
        items = list(islice(self.search(path, filters, limit and limit + 1), limit + 1 if limit else None))
        self.show_table(items[: limit or None], columns, "Nothing matches.")
        if limit and len(items) > limit:
            output.say(f"These are the newest {limit}; --limit 0 shows all.", err=True)

    def show_table(self, items: list[Any], columns: Mapping[str, str], nothing: str = "") -> None:
        if self.as_json:
            output.print_json(items)
        else:
            output.table(items, columns, nothing)

    def show_row(self, item: Any, columns: Mapping[str, str], nothing: str = "") -> None:
        if self.as_json:
            output.print_json(item)
        else:
            output.table([item] if item else [], columns, nothing)

    def show_story(self, path: str, columns: Mapping[str, str]) -> None:
        """A task or an order: what it waits for, its fields and its history."""
        item, history = self.get(path), self._history(path)
        if self.as_json:
            return output.print_json(item | {"history": history})
        output.explain(item)
        output.details(item, without=("waitingFor", "decision"))
        return output.section("History", history or [], columns)

    def _history(self, path: str) -> list[Any] | None:
        """None while Postgres is away, which must not hide the live state."""
        try:
            return list(self.search(f"{path}/history", {}))
        except Unavailable as error:
            output.say(f"No history: {error.message}", err=True)
            return None

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        with self._faults_explained():
            return self._client.request(method, path, **options)

    @contextmanager
    def _faults_explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            raise click.UsageError("an argument is not valid text: check the terminal's encoding") from None
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            remedy = "Start it with `taskyard up`, or say where it runs with --url or TASKYARD_URL."
            raise NotListening(f"Cannot reach Taskyard at {self._url} ({error}). {remedy}") from None
        except httpx.HTTPError as error:
            raise Unavailable(f"No answer from {self._url} ({type(error).__name__}).") from None

    def _open(self, response: httpx.Response) -> Any:
        try:
            envelope = parse_json(response.content)
            code, message, _ = envelope["code"], output.plain(envelope["msg"]), envelope["data"]
        except (msgspec.MsgspecError, KeyError, TypeError, UnicodeDecodeError):
            problem = f"What answers at {self._url} is not Taskyard's API (HTTP {response.status_code})."
            raise Unavailable(problem) from None
        if code in TRY_AGAIN or response.is_server_error:
            raise Unavailable(message)
        if code:
            raise Refused(f"{message} (set TASKYARD_TOKEN)" if code == 401 else message)
        return envelope
