import tracemalloc

import pytest

from schemas.fields import MAX_BATCH_LENGTH
from schemas.transport.messages import AcsFeedback
from streams.web.bodies import MAX_BATCH_BYTES, json_items
from streams.web.envelope import Refusal

ZEROS = b"[" + b"0," * (MAX_BATCH_BYTES // 2 - 50) + b"0]"


@pytest.mark.parametrize("length", [0, 1, MAX_BATCH_LENGTH])
def test_every_item_of_an_array_gets_its_place(length):
    assert len(json_items(b"[" + b",".join([b"null"] * length) + b"]", AcsFeedback)) == length


def test_what_is_past_a_limit_is_refused_before_it_is_built():
    huge_item = b'{"taskId": 1, "status": "PICKED", "payload": {"a": ' + ZEROS + b"}}"
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match=str(MAX_BATCH_LENGTH)):
            json_items(ZEROS, AcsFeedback)
        assert json_items(huge_item, AcsFeedback)[0].cause == "too-large"
        assert tracemalloc.get_traced_memory()[1] < MAX_BATCH_BYTES
    finally:
        tracemalloc.stop()
