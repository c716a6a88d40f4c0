import pytest

from schemas import topics
from tests.support.waiting import eventually

TASK = {"ownerService": "WMS", "handleCode": "IN", "acsTaskType": "MOVE", "bizId": "on-both-sites", "requestId": "both"}


@pytest.mark.settings(partitions=2)
def test_two_installations_share_a_cluster_and_nothing_else(running_site, site):
    site.start("worker", "bridge", "sink", "simulate")
    for name, each in ("first", running_site), ("second", site):
        each.http.post("/rpc-api/task/transport/create", json=TASK | {"taskName": name}).raise_for_status()

    query = "SELECT task_name, task_status FROM task_transport_job WHERE biz_id = 'on-both-sites'"
    eventually(lambda: running_site.sql(query) == [{"task_name": "first", "task_status": "070"}])
    eventually(lambda: site.sql(query) == [{"task_name": "second", "task_status": "070"}])
    for each in running_site, site:
        assert len({event.event_id for event in each.read(topics.TASK_EVENTS) if event.biz_id == TASK["bizId"]}) == 1
