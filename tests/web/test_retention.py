from schemas.cleaning.rows import order_key
from tests.support.waiting import eventually
from tests.web.calls import CALLBACK, TASKS, create, data, listed


def test_ended_work_is_answered_from_postgres_once_it_has_left_the_live_tables(own_site):
    http, order = own_site.http, "/api/cleaning/sites/s/orders/o"
    task_id = create(http, "b1")
    task = f"{TASKS}/{task_id}"
    callback = {"taskId": task_id, "eventId": data(http.post(f"{task}/finish"))["eventId"], "result": "SUCCESS"}
    live_task = data(http.post(CALLBACK, json=callback))
    data(http.post("/api/cleaning/orders", json={"siteId": "s", "areaId": "T1", "orderId": "o"}))
    live_order = data(http.post(f"{order}/cancel"))

    def live_keys():
        pages = (data(http.get(f"/api/live/{domain}/rows?limit=1000")) for domain in ("transport", "cleaning"))
        return {item["key"] for page in pages for item in page["items"]}

    eventually(lambda: not live_keys() & {str(task_id), order_key("s", "o")})
    eventually(lambda: data(http.get(task)) == live_task)
    eventually(lambda: data(http.get(order)) == live_order)
    assert data(http.post(CALLBACK, json=callback)) == live_task
    data(http.post(CALLBACK, json=callback | {"eventId": "another"}), 409)
    data(http.post(CALLBACK, json=callback | {"taskId": 12345}), 404)
    data(http.post(f"{task}/cancel"), 409)
    assert data(http.post(f"{task}/delete"))["deleted"]
    assert listed(http, TASKS, bizId="b1", deleted=True)[0]["taskId"] == task_id
