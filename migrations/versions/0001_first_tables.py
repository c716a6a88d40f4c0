"""The first tables.

A task of up to 8 KB is stored whole and uncompressed: compressing each version would cost more than all else.
"""

from alembic import op

revision = "0001"
down_revision = None

STATEMENTS = """
CREATE TABLE task_transport_job (
    task_id BIGINT NOT NULL,
    task_code TEXT COLLATE "C" NOT NULL,
    task_status TEXT COLLATE "C" NOT NULL,
    owner_service TEXT COLLATE "C" NOT NULL,
    handle_code TEXT COLLATE "C" NOT NULL,
    acs_task_type TEXT COLLATE "C" NOT NULL,
    is_auto_issue TEXT COLLATE "C" NOT NULL,
    priority INTEGER NOT NULL,
    callback_retry_count INTEGER NOT NULL,
    deleted BIT(1) NOT NULL,
    create_time TIMESTAMPTZ NOT NULL,
    update_time TIMESTAMPTZ NOT NULL,
    status_time TIMESTAMPTZ NOT NULL,
    not_before TIMESTAMPTZ,
    request_id TEXT COLLATE "C",
    biz_type TEXT COLLATE "C",
    biz_id TEXT COLLATE "C",
    task_type TEXT COLLATE "C",
    agv_system_type TEXT COLLATE "C",
    product_area TEXT COLLATE "C",
    point_code1 TEXT COLLATE "C",
    point_code2 TEXT COLLATE "C",
    point_code3 TEXT COLLATE "C",
    point_code4 TEXT COLLATE "C",
    vehicle_code TEXT COLLATE "C",
    vehicle_code2 TEXT COLLATE "C",
    external_task_no TEXT COLLATE "C",
    event_id TEXT COLLATE "C",
    callback_status TEXT COLLATE "C",
    task_name TEXT,
    issue_error_msg TEXT,
    callback_error_msg TEXT,
    request_param TEXT,
    dispatch_param TEXT,
    result_param TEXT,
    stored BYTEA NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (task_id)
) WITH (toast_tuple_target = 8160);
CREATE INDEX task_transport_job_age
    ON task_transport_job (task_status, status_time) WHERE task_status NOT IN ('070', '080');
CREATE INDEX task_transport_job_group
    ON task_transport_job (task_status, owner_service, deleted, create_time, task_id);

CREATE TABLE task_transport_history (
    task_id BIGINT NOT NULL,
    sequence INTEGER NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    input TEXT COLLATE "C" NOT NULL,
    old_status TEXT COLLATE "C" NOT NULL,
    new_status TEXT COLLATE "C" NOT NULL,
    actor TEXT COLLATE "C" NOT NULL,
    verdict TEXT COLLATE "C" NOT NULL,
    message TEXT NOT NULL,
    payload TEXT NOT NULL,
    spent_ms BIGINT NOT NULL,
    PRIMARY KEY (task_id, sequence)
);

CREATE TABLE task_transport_term (
    term TEXT COLLATE "C" NOT NULL,
    create_time TIMESTAMPTZ NOT NULL,
    task_id BIGINT NOT NULL,
    PRIMARY KEY (term, create_time, task_id)
);

CREATE TABLE task_transport_count (
    task_status TEXT COLLATE "C" NOT NULL,
    owner_service TEXT COLLATE "C" NOT NULL,
    deleted BIT(1) NOT NULL,
    tasks BIGINT NOT NULL,
    PRIMARY KEY (task_status, owner_service, deleted)
);

CREATE TABLE task_transport_flow (
    minute TIMESTAMPTZ NOT NULL,
    old_status TEXT COLLATE "C" NOT NULL,
    new_status TEXT COLLATE "C" NOT NULL,
    moves BIGINT NOT NULL,
    spent_ms BIGINT NOT NULL,
    PRIMARY KEY (minute, old_status, new_status)
);

CREATE TABLE cleaning_order (
    site_id TEXT COLLATE "C" NOT NULL,
    order_id TEXT COLLATE "C" NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    area_id TEXT COLLATE "C" NOT NULL,
    order_type TEXT COLLATE "C" NOT NULL,
    priority TEXT COLLATE "C" NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    queue_state TEXT COLLATE "C" NOT NULL,
    serial BIGINT NOT NULL,
    paused_ms BIGINT NOT NULL,
    breached BOOLEAN NOT NULL,
    updated_at TIMESTAMPTZ NOT NULL,
    dispatched_at TIMESTAMPTZ,
    arrived_at TIMESTAMPTZ,
    completed_at TIMESTAMPTZ,
    cancelled_at TIMESTAMPTZ,
    respond_by TIMESTAMPTZ,
    assignee_id TEXT COLLATE "C",
    interrupted_by TEXT COLLATE "C",
    dedupe_key TEXT COLLATE "C",
    title TEXT,
    payload TEXT,
    stored BYTEA NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (site_id, order_id, created_at)
);
CREATE INDEX cleaning_order_area ON cleaning_order ((lower(area_id COLLATE "default") COLLATE "C"));
CREATE INDEX cleaning_order_assignee
    ON cleaning_order ((lower(assignee_id COLLATE "default") COLLATE "C"), created_at);
CREATE INDEX cleaning_order_id ON cleaning_order ((lower(order_id COLLATE "default") COLLATE "C"));
CREATE INDEX cleaning_order_queue ON cleaning_order (site_id, assignee_id, status) WHERE queue_state <> 'REMOVED';
CREATE INDEX cleaning_order_site ON cleaning_order (site_id, created_at);
CREATE INDEX cleaning_order_status ON cleaning_order (status, created_at) WHERE status <> 'COMPLETED';
CREATE INDEX cleaning_order_time ON cleaning_order (created_at);

CREATE TABLE cleaning_order_event (
    site_id TEXT COLLATE "C" NOT NULL,
    order_id TEXT COLLATE "C" NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    seq INTEGER NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    new_status TEXT COLLATE "C" NOT NULL,
    priority TEXT COLLATE "C" NOT NULL,
    operator_type TEXT COLLATE "C" NOT NULL,
    cause TEXT COLLATE "C" NOT NULL,
    old_status TEXT COLLATE "C",
    operator_id TEXT COLLATE "C",
    assignee_id TEXT COLLATE "C",
    reason TEXT,
    payload TEXT,
    stored BYTEA NOT NULL,
    PRIMARY KEY (site_id, order_id, created_at, seq)
);

CREATE TABLE cleaning_decision (
    site_id TEXT COLLATE "C" NOT NULL,
    order_id TEXT COLLATE "C" NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    seq INTEGER NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    path TEXT COLLATE "C" NOT NULL,
    cause TEXT COLLATE "C" NOT NULL,
    reason TEXT NOT NULL,
    runners_up TEXT[] NOT NULL,
    strategy TEXT COLLATE "C",
    cleaner_id TEXT COLLATE "C",
    interrupted_order_id TEXT COLLATE "C",
    PRIMARY KEY (site_id, order_id, created_at, seq)
);

CREATE TABLE cleaning_cleaner (
    site_id TEXT COLLATE "C" NOT NULL,
    cleaner_id TEXT COLLATE "C" NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    on_duty BOOLEAN NOT NULL,
    area_ids TEXT[] NOT NULL,
    battery_level INTEGER NOT NULL,
    load INTEGER NOT NULL,
    partition INTEGER NOT NULL,
    updated_at TIMESTAMPTZ NOT NULL,
    current_order_id TEXT COLLATE "C",
    stored BYTEA NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (site_id, cleaner_id)
);

CREATE TABLE incident (
    incident_id TEXT COLLATE "C" NOT NULL,
    cause TEXT COLLATE "C" NOT NULL,
    subject_type TEXT COLLATE "C" NOT NULL,
    subject TEXT COLLATE "C" NOT NULL,
    message TEXT NOT NULL,
    opened_at TIMESTAMPTZ NOT NULL,
    closed_at TIMESTAMPTZ,
    position BIGINT NOT NULL,
    PRIMARY KEY (incident_id)
);
CREATE INDEX incident_open ON incident (cause, subject_type, opened_at) WHERE closed_at IS NULL;
CREATE INDEX incident_subject ON incident (subject);
CREATE INDEX incident_time ON incident (opened_at);

CREATE TABLE dead_letter (
    id TEXT COLLATE "C" NOT NULL,
    letter_id TEXT COLLATE "C" NOT NULL,
    topic TEXT COLLATE "C" NOT NULL,
    cause TEXT COLLATE "C" NOT NULL,
    message TEXT NOT NULL,
    time TIMESTAMPTZ NOT NULL,
    record_key BYTEA NOT NULL,
    value_is_null BOOLEAN NOT NULL,
    parts INTEGER NOT NULL,
    replay_of TEXT COLLATE "C",
    replayed_at TIMESTAMPTZ,
    replayed_by TEXT,
    replay_reason TEXT,
    PRIMARY KEY (id)
);
CREATE INDEX dead_letter_replay ON dead_letter (replay_of) WHERE replay_of IS NOT NULL;
CREATE INDEX dead_letter_time ON dead_letter (time, id);
CREATE INDEX dead_letter_waiting ON dead_letter (cause, time) WHERE replayed_at IS NULL;

CREATE TABLE dead_letter_part (
    id TEXT COLLATE "C" NOT NULL,
    part INTEGER NOT NULL,
    value BYTEA NOT NULL,
    PRIMARY KEY (id, part)
);

CREATE TABLE sink_offset (
    topic TEXT COLLATE "C" NOT NULL,
    partition INTEGER NOT NULL,
    base BIGINT NOT NULL,
    next_offset BIGINT NOT NULL,
    last_offset BIGINT NOT NULL,
    last_timestamp BIGINT NOT NULL,
    PRIMARY KEY (topic, partition)
);

CREATE VIEW cleaning_queue_entry AS
SELECT site_id, assignee_id AS cleaner_id, order_id, queue_state, priority, created_at, serial
FROM cleaning_order
WHERE assignee_id IS NOT NULL
"""


def upgrade() -> None:
    for statement in STATEMENTS.split(";"):
        op.execute(statement)
