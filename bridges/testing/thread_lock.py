"""An elector like ThreadLock.java. The option "style" says how it is cancelled."""

import asyncio
import threading

from fencepost_bridge import Grant, serve


class WithEvent:
    held = threading.local()

    def campaign(self, key, owner, ttl_ms, cancellation):
        return not cancellation.wait() if key == "busy" else self.take(owner, ttl_ms)

    def take(self, owner, ttl_ms):
        assert not hasattr(self.held, "owner"), "this thread has served a term before"
        self.held.owner = owner
        return Grant(2**63 - 1, 2 * ttl_ms)

    def leads(self, key, owner):
        return getattr(self.held, "owner", None) == owner

    def resign(self, key, owner):
        assert key == "busy" or self.leads(key, owner)


class WithCallback(WithEvent):
    def campaign(self, key, owner, ttl_ms, cancellation):
        if key != "busy":
            return self.take(owner, ttl_ms)
        woken = threading.Semaphore(0)
        cancellation.on_set(woken.release)
        woken.acquire()
        return None


class WithCoroutine(WithEvent):
    def campaign(self, key, owner, ttl_ms):
        return asyncio.sleep(3600, True) if key == "busy" else asyncio.sleep(0, self.take(owner, ttl_ms))


class ReadWrite:
    """Its token is the modes that this thread holds, as digits: 1 for a read and 2 for a write."""

    held = threading.local()

    def campaign(self, key, owner, ttl_ms, mode, cancellation):
        if ttl_ms == 1:
            return not cancellation.wait()
        self.held.modes = getattr(self.held, "modes", "") + {"read": "1", "write": "2"}[mode]
        return self.held.modes

    def resign(self, key, owner, mode):
        self.held.modes = self.held.modes.replace({"read": "1", "write": "2"}[mode], "", 1)


styles = {"read-write": ReadWrite, "event": WithEvent, "callback": WithCallback, "coroutine": WithCoroutine}
serve(lambda context: styles[context.options["style"]]())
