from pathlib import Path

from schemas.settings.group import Group


class RegistrySettings(Group):
    """Schemas"""

    schema_dir: Path | None = None
    """A folder of .avsc files: other versions of our schemas that producers write with, without a registry."""
