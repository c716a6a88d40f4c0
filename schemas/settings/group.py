"""What the groups of settings share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_settings import NoDecode


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
CommaList = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Group(BaseModel):
    """Each field's docstring is its entry in the manual."""

    model_config = ConfigDict(use_attribute_docstrings=True, hide_input_in_errors=True)
