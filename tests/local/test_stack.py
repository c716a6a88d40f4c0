import stat

import asyncpg
import pytest
import redis
from yarl import URL

from tests.support.servers import sql


def test_postgres_and_redis_want_their_passwords(private_servers):
    stack = private_servers(postgres=True, redis=True)
    with pytest.raises(asyncpg.InvalidPasswordError):
        sql(str(URL(stack.postgres.address).with_password("guess")), "SELECT 1")
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(port=stack.redis.port, retry=None).ping()
    assert redis.Redis.from_url(stack.redis.address).ping()

    folder = stack.redis.log.parent.parent
    passwords = [URL(server.address).password.encode() for server in stack.servers]
    holders = [path for path in folder.rglob("*") if path.is_file() and any(p in path.read_bytes() for p in passwords)]
    assert {path.name: stat.S_IMODE(path.stat().st_mode) for path in holders} == {
        "stack.json": 0o600,
        "redis.conf": 0o600,
    }


def test_postgres_keeps_its_data_through_a_kill(private_servers):
    postgres = private_servers(postgres=True).postgres
    sql(postgres.address, "CREATE TABLE kept AS SELECT '托盘' AS word")
    postgres.kill()
    postgres.start()
    assert sql(postgres.address, "SELECT word FROM kept") == [{"word": "托盘"}]
