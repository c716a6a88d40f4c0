"""Short forms of the calls that the tests make often."""

from tests.support.waiting import eventually

TASKS = "/api/task/transport"
CREATE = "/rpc-api/task/transport/create"
CALLBACK = "/rpc-api/task/transport/callback-result"
FEEDBACK = f"{TASKS}/acs-feedback"


def creation(biz_id, **fields):
    """A complete task that stays in 040 unless `isAutoIssue` is "1"."""
    required = {"ownerService": "WMS", "handleCode": "INBOUND", "acsTaskType": "MOVE", "isAutoIssue": "0"}
    return required | {"bizId": biz_id, "pointCode1": "A1", "pointCode2": "B2"} | fields


def data(response, status=200):
    assert response.status_code == status, response.text
    assert response.json()["code"] == (0 if status == 200 else status)
    return response.json()["data"]


def create(http, biz_id, **fields):
    return data(http.post(CREATE, json=creation(biz_id, **fields)))["taskId"]


def reaches(http, task_id, status):
    def check():
        task = data(http.get(f"{TASKS}/{task_id}"))
        assert task["taskStatus"] == status
        return task

    return eventually(check)


def listed(http, path, count=1, **params):
    """The items of a search, once Postgres has at least `count`."""

    def check():
        items = data(http.get(path, params=params))["items"]
        assert len(items) >= count
        return items

    return eventually(check)
