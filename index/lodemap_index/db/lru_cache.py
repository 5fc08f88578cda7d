"""A cache that keeps what was used most recently, up to a total weight."""

import threading
from collections import OrderedDict
from typing import Generic, TypeVar

V = TypeVar("V")


class LruCache(Generic[V]):
    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._items: OrderedDict[bytes, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: bytes) -> V | None:
        with self._lock:
            item = self._items.get(key)
            if item is None:
                return None
            self._items.move_to_end(key)
            return item[0]

    def put(self, key: bytes, value: V, weight: int) -> V:
        self.discard(key)
        with self._lock:
            if key not in self._items:
                self._items[key] = value, weight
                self._room -= weight
            while self._room < 0 and len(self._items) > 1:
                self._room += self._items.popitem(last=False)[1][1]
        return value

    def discard(self, key: bytes) -> None:
        with self._lock:
            if (item := self._items.pop(key, None)) is not None:
                self._room += item[1]
