"""The store behind a domain's Faust table."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from faust.stores import STORES, Store

from streams.runtime.shard import Shard


class ShardStore(Store[str, Any]):
    """Holds the shards that are open on this worker. Only their lanes write, each inside its transaction."""

    URL = "shards://"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.shards: dict[int, Shard] = {}

    def __getitem__(self, key: str) -> Any:
        for shard in self.shards.values():
            if key in shard.rows:
                return shard.get(key)
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(shard.rows for shard in self.shards.values())

    def __len__(self) -> int:
        return sum(len(shard.rows) for shard in self.shards.values())

    def _refuse(self, *args: Any, **kwargs: Any) -> None:
        raise TypeError("rows change only through a domain's rules")

    __setitem__ = __delitem__ = apply_changelog_batch = reset_state = _refuse


STORES.aliases["shards"] = f"{__name__}:ShardStore"
