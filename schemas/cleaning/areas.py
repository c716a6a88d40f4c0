"""Area ids. Each is a path, such as T1/F3/WC2, and so a node of its site's tree."""

from functools import lru_cache

ROOT = "/"
"""The whole site."""


def tidy(area_id: str) -> str:
    """The one spelling of a path: no blanks around its parts, and no empty parts."""
    return "/".join(filter(None, map(str.strip, area_id.split("/")))) or ROOT


@lru_cache(maxsize=16_384)
def lineage(area_id: str) -> tuple[str, ...]:
    """The area and all that contain it, nearest first. Whoever has one of these covers it."""
    return (ROOT,) if area_id == ROOT else (area_id, *lineage(area_id.rpartition("/")[0] or ROOT))
