"""redis-py's Lock. The library does not renew a lock, and gives no signal of loss."""

import asyncio
import contextlib
import inspect
import logging

import redis
import redis.sentinel
from fencepost_bridge import serve
from redis.exceptions import LockError


def connect(package, context, **settings):
    """`package` is redis or redis.asyncio."""
    addresses = [(host, int(port)) for host, port in (endpoint.rsplit(":", 1) for endpoint in context.endpoints)]
    settings["password"] = context.options.get("password")
    if "user" in context.options:  # It came with 3.4.
        settings["username"] = context.options["user"]
    if len(addresses) == 1:
        return package.Redis(host=addresses[0][0], port=addresses[0][1], **settings)
    # Without a timeout, one silent sentinel would keep it from asking the next.
    sentinel = package.sentinel.Sentinel(addresses, sentinel_kwargs={"socket_timeout": 1})
    return sentinel.master_for("fencepost", **settings)


def timeouts(options):
    """The release's own defaults, scaled. Older releases have none."""
    scale = int(options["ttl-ms"]) / int(options.get("base-ttl-ms", options["ttl-ms"]))
    parameters = inspect.signature(redis.Redis.__init__).parameters
    defaults = {name: parameters[name].default for name in ("socket_timeout", "socket_connect_timeout")}
    scaled = {name: seconds * scale for name, seconds in defaults.items() if seconds}
    if options.get("socket-timeout-ms"):
        scaled["socket_timeout"] = int(options["socket-timeout-ms"]) / 1000
    return scaled


class Elector:
    def __init__(self, context):
        self.redis = connect(redis, context, **timeouts(context.options))

    def campaign(self, key, owner, ttl_ms):
        self.lock = self.redis.lock(key, timeout=ttl_ms / 1000, blocking_timeout=ttl_ms / 4000)
        return self.lock.acquire()

    def resign(self, key, owner):
        with contextlib.suppress(LockError):  # The lock was never granted, or has run out.
            self.lock.release()


class RenewingElector(Elector):
    def leads(self, key, owner):
        try:
            return self.lock.reacquire()
        except LockError:
            return False


class CancelledElector:
    """An asyncio lock that never expires. The task that releases it is cancelled, and its clean-up releases again."""

    def __init__(self, context):
        import redis.asyncio  # It came with 4.2.

        self.redis = connect(redis.asyncio, context)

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
    if context.options["cancel-release"] == "on":
        return CancelledElector(context)
    return RenewingElector(context) if context.options.get("renewal") == "on" else Elector(context)


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(elector)
