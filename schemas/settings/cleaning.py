from schemas.settings.group import Group


class CleaningSettings(Group):
    """Cleaning"""
