"""The public records of cleaning."""

from schemas.fields import RequiredCode
from schemas.record import Record


class AboutSite(Record):
    """A record that is keyed by its site."""

    site_id: RequiredCode

    def key(self) -> str:
        return self.site_id


class CreateOrder(AboutSite):
    """Asks for a cleaning order."""


class OrderAction(AboutSite):
    """A cleaner's or a supervisor's action on an order."""


class PullOrder(AboutSite):
    """A cleaner asks for their next order."""


class Heartbeat(AboutSite):
    """A badge's sign of life."""


class OrderReply(AboutSite):
    """The outcome of an order, an action or a pull."""


class OrderStateChanged(AboutSite):
    """One move of an order."""


class DispatchDecision(AboutSite):
    """Where an order went, and why."""


class BadgeNotice(AboutSite):
    """Something that a cleaner's badge should show."""
