TASK = {"ownerService": "WMS", "handleCode": "IN", "acsTaskType": "MOVE", "pointCode1": "A1", "pointCode2": "B2"}


def create_task(http, **fields):
    return http.post("/rpc-api/task/transport/create", json=TASK | fields).raise_for_status().json()["data"]["taskId"]


def status_of(http, task_id):
    return (http.get(f"/api/task/transport/{task_id}").json()["data"] or {}).get("taskStatus")
