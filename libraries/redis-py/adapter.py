"""redis-py's Lock. The library does not renew a lock, so the leader calls `reacquire` before each step of its work."""

import asyncio
import contextlib
import logging

import redis
from fencepost_bridge import serve
from redis.exceptions import LockError


class Elector:
    def __init__(self, server, socket_timeout_ms):
        timeout = {"socket_timeout": int(socket_timeout_ms) / 1000} if socket_timeout_ms else {}
        self.redis = redis.Redis(**server, **timeout)

    def campaign(self, key, owner, ttl_ms):
        self.lock = self.redis.lock(key, timeout=ttl_ms / 1000, blocking_timeout=ttl_ms / 4000)
        return self.lock.acquire()

    def leads(self, key, owner):
        try:
            return self.lock.reacquire()
        except LockError:
            return False

    def resign(self, key, owner):
        with contextlib.suppress(LockError):  # The lock was never granted, or has run out.
            self.lock.release()


class CancelledElector:
    """An asyncio lock that never expires. The task that releases it is cancelled, and its clean-up releases again."""

    def __init__(self, server):
        from redis.asyncio import Redis  # It came with 4.2.

        self.redis = Redis(**server)

    async def campaign(self, key, owner, ttl_ms, cancellation):
        self.lock = self.redis.lock(key, blocking_timeout=ttl_ms / 4000)
        return await self.lock.acquire()

    async def leads(self, key, owner):
        return await self.lock.owned()

    async def resign(self, key, owner):
        if await self.lock.owned():
            asyncio.ensure_future(self.lock.release()).cancel()
            await self.lock.release()


def elector(context):
    host, port = context.endpoints[0].rsplit(":", 1)
    server = {"host": host, "port": int(port), "password": context.options.get("password")}
    if "user" in context.options:  # It came with 3.4.
        server["username"] = context.options["user"]
    if context.options["cancel-release"] == "on":
        return CancelledElector(server)
    return Elector(server, context.options.get("socket-timeout-ms", ""))


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(elector)
