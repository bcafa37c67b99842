"""kazoo's Lock. As its docs recommend, a state listener watches for SUSPENDED and LOST, and either ends the term."""

import logging

from fencepost_bridge import serve
from kazoo.client import KazooClient, KazooState
from kazoo.exceptions import CancelledError
from kazoo.retry import KazooRetry


class Elector:
    def __init__(self, context):
        self.reader = context.options.get("reader", "")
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

    def campaign(self, key, owner, ttl_ms, cancellation):
        lock = self.lock = self.recipe(owner)(f"/fencepost/{key}", owner)
        cancellation.on_set(lock.cancel)
        try:
            won = lock.acquire()
        except CancelledError:
            return None
        # A waiter rides out a lost connection, so only what happens from now on counts.
        self.lost = False
        self.on_state(self.zk.state)
        return won

    def recipe(self, owner):
        """A single reader shares the lock with nobody, so there must still be one leader at a time."""
        if not self.reader:
            return self.zk.Lock
        return self.zk.ReadLock if owner.split("-")[0] == self.reader else self.zk.WriteLock

    def leads(self, key, owner):
        return not self.lost

    def resign(self, key, owner):
        self.lock.release()


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(Elector)
