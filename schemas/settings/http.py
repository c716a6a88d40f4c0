from schemas.settings.group import Group


class HttpSettings(Group):
    """HTTP and access"""

    http_host: str = "127.0.0.1"
    """The address that every role listens on."""
    http_port: int = 6066
    """The worker's port: the API, the feedback endpoint and the console."""
    bridge_port: int = 6067
    """The bridge's port: the feedback endpoint, health and metrics."""
    sink_port: int = 6068
    """The sink's port: health and metrics."""
