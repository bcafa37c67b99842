"""An elector on redis-py's Lock. The library does not renew a lock, so the leader does that each time it checks."""

import time

import redis
from fencepost_bridge import serve


class Elector:
    def __init__(self, context):
        host, port = context.endpoints[0].rsplit(":", 1)
        self.redis = redis.Redis(host, int(port), socket_timeout=1)
        self.locks = {}

    def campaign(self, key, owner, ttl_ms, cancellation):
        lock = self.locks[key] = self.redis.lock(key, timeout=ttl_ms / 1000)
        while not cancellation.wait(0.02):
            if within_ttl(lock, lambda: lock.acquire(blocking=False)):
                return True
        return None

    def leads(self, key, owner):
        lock = self.locks[key]
        return within_ttl(lock, lock.reacquire)  # It raises if the lock is lost, which also ends the term.

    def resign(self, key, owner):
        try:
            self.locks.pop(key).release()
        except redis.exceptions.LockError:
            pass  # The lock was never granted, or has run out.


def within_ttl(lock, request):
    """A yes counts only if it arrives before the TTL, counted from the request, has run out."""
    sent_at = time.monotonic()
    return request() and time.monotonic() < sent_at + lock.timeout


serve(Elector)
