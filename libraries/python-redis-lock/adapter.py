"""python-redis-lock's Lock. It has no signal of loss, so the leader asks `get_owner_id` before each step of its work."""

import contextlib
import logging
import math
import threading

import redis
import redis_lock
from fencepost_bridge import Grant, serve


class Elector:
    def __init__(self, context):
        host, port = context.endpoints[0].rsplit(":", 1)
        login = {"username": context.options.get("user"), "password": context.options.get("password")}
        self.redis = redis.StrictRedis(host, int(port), **login)
        self.expires = context.options["expire"] == "on"
        # A failed renewal ends the library's thread with an exception. An application only logs that, and lives on.
        threading.excepthook = lambda uncaught: logging.error("a thread has ended", exc_info=uncaught[:3])

    def campaign(self, key, owner, ttl_ms):
        seconds = math.ceil(ttl_ms / 1000) if self.expires else None
        self.lock = redis_lock.Lock(self.redis, key, expire=seconds, auto_renewal=self.expires)
        return self.lock.acquire() and Grant(ttl_ms=seconds and 1000 * seconds)

    def leads(self, key, owner):
        return self.lock.get_owner_id() == self.lock.id

    def resign(self, key, owner):
        with contextlib.suppress(redis_lock.NotAcquired):
            self.lock.release()


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(Elector)
