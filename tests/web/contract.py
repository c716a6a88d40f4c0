"""Checks an answer against the OpenAPI document."""

import json
import re

from jsonschema import Draft202012Validator

from streams.web.api import openapi_text

DOCUMENT = json.loads(openapi_text())
OPERATIONS = [
    (method.upper(), path, operation)
    for path, methods in sorted(DOCUMENT["paths"].items(), key=lambda item: item[0].count("{"))
    for method, operation in methods.items()
]


def operation_of(request):
    sent = request.url.raw_path.decode().partition("?")[0]
    for method, path, operation in OPERATIONS:
        if method == request.method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), sent):
            return operation
    return None


def check_against_openapi(response):
    response.read()
    operation = operation_of(response.request)
    described = operation["responses"]["200"] if response.is_success else DOCUMENT["components"]["responses"]["Refusal"]
    content = described["content"][response.headers["Content-Type"].partition(";")[0]]
    if "schema" in content:
        Draft202012Validator(content["schema"] | {"components": DOCUMENT["components"]}).validate(response.json())
