"""kazoo's locks. As its docs recommend, a state listener watches for SUSPENDED and LOST, and either ends the term."""

import logging
import time

from fencepost_bridge import serve
from kazoo.client import KazooClient, KazooState
from kazoo.exceptions import CancelledError
from kazoo.retry import KazooRetry


class Elector:
    def __init__(self, context):
        self.options = context.options
        self.lost = False
        self.read_at = 0
        self.ttl = int(context.options["ttl-ms"]) / 1000
        scale = self.ttl * 1000 / int(context.options.get("base-ttl-ms", context.options["ttl-ms"]))
        retry = KazooRetry(max_tries=-1, delay=0.1 * scale, max_delay=3600 * scale)  # The client's defaults, scaled.
        user, password = context.options.get("user", ""), context.options.get("password")
        self.zk = KazooClient(
            ",".join(context.endpoints),
            timeout=self.ttl,
            randomize_hosts=False,
            auth_data=[("digest", f"{user}:{password}")] if password else None,
            connection_retry=retry,
            command_retry=retry.copy(),
        )
        self.zk.add_listener(self.on_state)
        self.zk.start(timeout=30)

    def on_state(self, state):
        if state != KazooState.CONNECTED:
            self.lost = True

    def campaign(self, key, owner, ttl_ms, cancellation, mode):
        lock = self.lock = self.new_lock(f"/fencepost/{key}", owner, mode)
        cancellation.on_set(lock.cancel)
        try:
            won = lock.acquire()
        except CancelledError:
            return None
        # A waiter rides out a lost connection, so only what happens from now on counts.
        self.lost = False
        self.on_state(self.zk.state)
        return won

    def new_lock(self, path, owner, mode):
        recipe = self.options.get("recipe")
        if recipe == "semaphore":
            return self.zk.Semaphore(path, owner, max_leases=int(self.options["permits"]))
        if recipe == "read-write":
            return self.zk.ReadLock(path, owner) if mode == "read" else self.zk.WriteLock(path, owner)
        return self.zk.Lock(path, owner)

    def leads(self, key, owner):
        if self.options.get("other-requests") == "on" and time.monotonic() - self.read_at > self.ttl / 10:
            self.read_at = time.monotonic()
            self.zk.exists_async("/")
        return not self.lost

    def resign(self, key, owner):
        self.lock.release()


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(Elector)
