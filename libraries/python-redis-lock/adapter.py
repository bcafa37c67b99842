"""python-redis-lock's Lock. It has no signal of loss, so a holder works on unless it asks the server."""

import contextlib
import logging
import math
import threading

import redis
import redis_lock
from fencepost_bridge import Grant, serve
from redis.sentinel import Sentinel


def connect(context):
    addresses = [(host, int(port)) for host, port in (endpoint.rsplit(":", 1) for endpoint in context.endpoints)]
    login = {"username": context.options.get("user"), "password": context.options.get("password")}
    if len(addresses) == 1:
        return redis.StrictRedis(*addresses[0], **login)
    # A silent sentinel is given up after a second. A waiter's blocking read on the primary must have none.
    return Sentinel(addresses, sentinel_kwargs={"socket_timeout": 1}).master_for("fencepost", **login)


class Elector:
    def __init__(self, context):
        self.redis = connect(context)
        self.expires = context.options["expire"] == "on"
        # A failed renewal ends the library's thread with an exception. An application only logs that, and lives on.
        threading.excepthook = lambda uncaught: logging.error("a thread has ended", exc_info=uncaught[:3])

    def campaign(self, key, owner, ttl_ms):
        seconds = math.ceil(ttl_ms / 1000) if self.expires else None
        self.lock = redis_lock.Lock(self.redis, key, expire=seconds, auto_renewal=self.expires)
        return self.lock.acquire() and Grant(ttl_ms=seconds and 1000 * seconds)

    def resign(self, key, owner):
        with contextlib.suppress(redis_lock.NotAcquired):
            self.lock.release()


class CheckingElector(Elector):
    def leads(self, key, owner):
        return self.lock.get_owner_id() == self.lock.id


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(lambda context: CheckingElector(context) if context.options.get("check") == "on" else Elector(context))
