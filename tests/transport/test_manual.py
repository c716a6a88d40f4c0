from typing import get_args

from schemas.transport.rows import Cause
from schemas.transport.states import NEXT
from tests.transport.manual import PAGE, regenerated
from tests.transport.witness import MAY_FOLLOW

TEXT = PAGE.read_text(encoding="utf-8")


def test_the_diagram_and_the_tables_are_current():
    assert regenerated(TEXT) == TEXT, "run: python -m tests.transport.manual"


def test_the_table_has_exactly_the_moves_that_the_tests_allow():
    assert {state: set(moves.values()) for state, moves in NEXT.items()} == {
        state: set(targets.split()) for state, targets in MAY_FOLLOW.items() if state
    }


def test_every_incident_is_explained():
    assert not [cause for cause in (*get_args(Cause), "acs-outage") if f"| `{cause}` |" not in TEXT]
