from schemas.settings.group import Group


class LocalSettings(Group):
    """The local stack"""
