from schemas.settings.group import Group


class AcsSettings(Group):
    """The ACS"""

    acs_url: str = ""
    """The base address of the default ACS. Without any ACS, tasks wait in 040."""
