import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.fields import MAX_CODE_LENGTH, MAX_ID, MAX_NESTING, MAX_TEXT_LENGTH, dump_json, iso, parse_json
from schemas.record import InvalidFields
from schemas.transport.messages import AcsFeedback, CreateTask
from tests.schemas.samples import CODEC, FREE_FORM

CREATION = {"ownerService": "WMS", "handleCode": "INBOUND", "acsTaskType": "MOVE"}
EIGHT_IN_SHANGHAI = 1_799_020_800_000

json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**40), 10**40) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=10,
)


def creation(**fields):
    return CreateTask.parse(CREATION | fields)


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ({"ownerService": " wms "}, {}),
        ({"priority": "10"}, {"priority": 10}),
        ({"priority": parse_json("10.0")}, {"priority": 10}),
        ({"bizId": 12345}, {"bizId": "12345"}),
        ({"bizId": "\u3000单据-1\r\n"}, {"bizId": "单据-1"}),
        ({"bizId": None, "priority": None, "requestParam": None}, {}),
        ({"priority": "", "notBefore": "", "isAutoIssue": ""}, {}),
        ({"notBefore": "2027-01-04T08:00:00+08:00"}, {"notBefore": EIGHT_IN_SHANGHAI}),
        ({"notBefore": "2027-01-04 00:00Z"}, {"notBefore": EIGHT_IN_SHANGHAI}),
        ({"requestParam": parse_json(FREE_FORM)}, {"requestParam": FREE_FORM}),
        ({"someoneElsesField": [1]}, {}),
    ],
)
def test_input_as_people_write_it_equals_clean_input(typed, clean):
    assert creation(**typed) == creation(**clean)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("handleCode", None, "required"),
        ("handleCode", "  ", "required"),
        ("bizId", "x" * (MAX_CODE_LENGTH + 1), str(MAX_CODE_LENGTH)),
        ("bizId", "a\nb", "control characters"),
        ("bizId", ["a"], "string"),
        ("taskName", "x" * (MAX_TEXT_LENGTH + 1), str(MAX_TEXT_LENGTH)),
        ("taskName", "a\x00b", "NUL"),
        ("priority", "high", "integer"),
        ("priority", parse_json("1.5"), "integer"),
        ("priority", parse_json("1e999999999"), "integer"),
        ("priority", 2**31, "less than"),
        ("notBefore", "2027-01-04T08:00:00", "offset"),
        ("notBefore", "1969-01-01T00:00:00Z", "ISO 8601"),
        ("notBefore", 10**15, "ISO 8601"),
        ("requestParam", [1], "JSON object"),
        ("requestParam", "{broken", "JSON object"),
        ("requestParam", nested(MAX_NESTING + 1), "nests deeper"),
        ("requestParam", nested(50_000), "nests deeper"),
    ],
    ids=lambda part: repr(part)[:20],
)
def test_a_bad_field_is_named_with_its_fault(name, value, words):
    with pytest.raises(InvalidFields, match=f"^{name}: .*{words}"):
        creation(**{name: value})


def test_values_at_the_limits_are_taken():
    record = creation(bizId="货" * MAX_CODE_LENGTH, taskName="货" * MAX_TEXT_LENGTH, requestParam=nested(MAX_NESTING))
    assert CODEC.decode(CODEC.encode(record)) == record


def test_a_task_id_is_a_number_or_a_string_that_javascript_can_hold():
    assert AcsFeedback.parse({"taskId": str(MAX_ID), "status": "PICKED"}).task_id == MAX_ID
    for task_id in (0, MAX_ID + 1):
        with pytest.raises(InvalidFields, match="taskId"):
            AcsFeedback.parse({"taskId": task_id, "status": "PICKED"})


def test_a_number_that_cannot_be_held_is_bad_json_and_no_crash():
    with pytest.raises(msgspec.ValidationError, match="out of range"):
        parse_json("[1e99999999999999999999999]")


def test_times_are_shown_with_an_offset_and_no_time_is_null():
    assert (iso(EIGHT_IN_SHANGHAI + 7), iso(0)) == ("2027-01-04T00:00:00.007+00:00", None)


@given(st.dictionaries(st.text(), json_values, max_size=4))
def test_a_free_form_map_is_carried_unchanged(value):
    record = CODEC.decode(CODEC.encode(creation(requestParam=parse_json(dump_json(value)))))
    assert parse_json(record.request_param) == value
