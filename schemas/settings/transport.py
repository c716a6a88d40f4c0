from schemas.settings.group import Group


class TransportSettings(Group):
    """Transport"""
