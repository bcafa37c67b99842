"""kazoo's locks. As its docs recommend, a state listener watches for SUSPENDED and LOST, and either ends the term."""

import logging

from fencepost_bridge import serve
from kazoo.client import KazooClient, KazooState
from kazoo.exceptions import CancelledError
from kazoo.retry import KazooRetry


class Elector:
    def __init__(self, context):
        self.options = context.options
        self.lost = False
        user, password = context.options.get("user", ""), context.options.get("password")
        self.zk = KazooClient(
            ",".join(context.endpoints),
            timeout=int(context.options["ttl-ms"]) / 1000,
            randomize_hosts=False,
            auth_data=[("digest", f"{user}:{password}")] if password else None,
            # By default a release is given up when the connection drops, and its node may then stay for good.
            command_retry=KazooRetry(max_tries=-1, max_delay=1),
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
        return not self.lost

    def resign(self, key, owner):
        self.lock.release()


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(Elector)
