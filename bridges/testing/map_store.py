"""A store for one client, like MapStore.java. The option "act" makes it misbehave."""

import os
import threading

from fencepost_bridge import NotApplied, serve


class MapStore:
    def __init__(self, context):
        self.act = context.options.get("act")
        self.values, self.watches = {}, []

    def get(self, key):
        os.write(1, b"a logger on standard output\n")
        if self.act == "refuse":
            raise NotApplied("read-only")
        if self.act == "fail":
            raise TimeoutError("timed out")
        if self.act == "background":
            threading.Thread(target=lambda: {}["renewal failed"]).start()
        return b"" if self.act == "bytes" else self.values.get(key)

    def put(self, key, value):
        self.values[key] = value
        for prefix, listener in self.watches:
            if key.startswith(prefix):
                listener(key, value)

    async def put_if_absent(self, key, value):
        return self.tryAcquire(key, None, value)

    def tryAcquire(self, key, expected, value):
        return self.values.get(key) == expected and not self.put(key, value)

    def delete(self, key):
        return self.values.get(key) is not None and not self.put(key, None)

    def get_with_prefix(self, prefix):
        return {key: value for key, value in self.values.items() if key.startswith(prefix) and value is not None}

    def watch(self, prefix, listener):
        self.watches.append((prefix, listener))
        return lambda: self.watches.remove((prefix, listener))

    def acquire(self, key, owner, ttl_ms):
        return self.tryAcquire(key, None, f"{owner} {ttl_ms}") and 2**63 - 1001

    def heartbeat(self, key, owner, ttl_ms):
        return self.values.get(key) == f"{owner} {ttl_ms}"

    def release(self, key, owner):
        self.delete(key)


serve(MapStore)
