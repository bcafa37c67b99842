"""The Kubernetes client's LeaderElection. A term lasts from `onstarted_leading` until `onstopped_leading`.

It also ends if `run` raises, because that ends a program that calls `run` on its main thread, as the library's example does.
"""

import logging
import math
import queue
import tempfile
import threading

from fencepost_bridge import Grant, serve
from kubernetes import client
from kubernetes.leaderelection.electionconfig import Config
from kubernetes.leaderelection.leaderelection import LeaderElection

try:
    from kubernetes.leaderelection.resourcelock.leaselock import LeaseLock as ResourceLock
except ImportError:  # Older releases can lock only a ConfigMap.
    from kubernetes.leaderelection.resourcelock.configmaplock import ConfigMapLock as ResourceLock


class StoppableLock(ResourceLock):
    """The library has no way to resign but to exit. This ends the election's thread before its next attempt instead."""

    stopped = False

    def get(self, name, namespace):
        if self.stopped:
            raise SystemExit
        return super().get(name, namespace)


class Elector:
    def __init__(self, context):
        self.namespace = context.options["namespace"]
        self.renew_deadline_ms = context.options.get("renew-deadline-ms")
        configuration = client.Configuration(host=f"https://{context.endpoints[0]}")
        # The client wants a file. One without a name is not left behind by a crash.
        self.ca = tempfile.TemporaryFile(buffering=0)
        self.ca.write(context.options["ca"].encode())
        configuration.ssl_ca_cert = f"/dev/fd/{self.ca.fileno()}"
        configuration.api_key = {name: f"Bearer {context.options['token']}" for name in ("authorization", "BearerToken")}
        client.Configuration.set_default(configuration)

    def campaign(self, key, owner, ttl_ms, cancellation):
        # The shortest lease that leaves room for the shortest retry period, of one second.
        seconds = max(3, math.ceil(ttl_ms / 1000))
        outcome = queue.SimpleQueue()
        stopped = self.stopped = threading.Event()
        self.lock = StoppableLock(key, self.namespace, owner)
        config = Config(
            self.lock,
            lease_duration=seconds,
            # The example has 17, 15 and 5 seconds.
            renew_deadline=int(self.renew_deadline_ms) / 1000 if self.renew_deadline_ms else seconds * 15 / 17,
            retry_period=max(1, seconds * 5 / 17),
            onstarted_leading=lambda: outcome.put(Grant(ttl_ms=1000 * seconds)),
            onstopped_leading=stopped.set,
        )

        def run():
            try:
                LeaderElection(config).run()
            except SystemExit:
                pass
            except Exception:
                logging.exception("the election has ended")
                stopped.set()
                outcome.put(None)

        threading.Thread(target=run, daemon=True).start()
        cancellation.on_set(lambda: outcome.put(None))
        return outcome.get()

    def leads(self, key, owner):
        return not self.stopped.is_set()

    def resign(self, key, owner):
        self.lock.stopped = True


logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
serve(Elector)
