"""The settings as the rules use them, with times in milliseconds."""

from schemas.settings import Settings
from schemas.settings.acs import DEFAULT_ACS
from schemas.settings.group import in_ms

UNANSWERED_LIMIT = 3
"""Calls in a row without an answer: from any tasks an outage, from one task while others pass a stuck task."""


class Policy:
    def __init__(self, settings: Settings) -> None:
        self.owners = settings.owners
        self.issue_limit = settings.issue_limit
        self.issue_rounds = settings.issue_rounds
        self.callback_attempts = settings.callback_attempts
        self.cancel_attempts = settings.cancel_attempts
        self.command_expiry = in_ms(settings.command_expiry)
        self.result_deadline = in_ms(settings.issue_deadline)
        self.settle_time = in_ms(settings.settle_time)
        self.silence = in_ms(settings.silence_timeout)
        self.callback_timeout = in_ms(settings.callback_timeout)
        self.cancel_interval = in_ms(settings.cancel_interval)
        self.retention = in_ms(settings.retention)
        self.acs_status = settings.acs_status
        self.acs_names = sorted(settings.acs_names())
        self._backoff_start = in_ms(settings.backoff_start)
        self._backoff_limit = in_ms(settings.backoff_limit)
        self._probe_limit = in_ms(settings.probe_limit)
        self._acs_by_type = {name.casefold(): name for name in self.acs_names}
        self._default_acs = self._acs_by_type.get(DEFAULT_ACS, "")

    def acs_for(self, agv_system_type: str) -> str:
        """The name of the ACS that takes such tasks; empty if there is none."""
        return self._acs_by_type.get(agv_system_type.casefold(), self._default_acs)

    def backoff(self, failures: int) -> int:
        return min(self._doubled(failures), self._backoff_limit)

    def probe_wait(self, probes: int, salt: int) -> int:
        """Between half and all of the back-off, so that partitions do not probe in step."""
        wait = min(self._doubled(probes + 1), self._probe_limit)
        return wait - salt * 7919 % (wait // 2 + 1)

    def _doubled(self, failures: int) -> int:
        return self._backoff_start << min(max(failures - 1, 0), 32)
