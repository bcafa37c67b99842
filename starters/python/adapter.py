"""A starter elector. It locks a file, so it runs with no server.

Replace the three methods with calls to your lock library, and connect that to context.endpoints[0], a "host:port".
With --endpoint, log in with "user" and "password" of context.options.
Then run it with --backend redis, etcd or whichever store the library uses.
"""

import fcntl
import os
import tempfile
from urllib.parse import quote

from fencepost_bridge import serve


class Elector:
    def __init__(self, context):
        self.files = {}

    def campaign(self, key, owner, ttl_ms, cancellation):
        """Blocks until this client leads. Returns True or a fencing token, or None if it was cancelled."""
        file = self.files[key] = open(os.path.join(tempfile.gettempdir(), quote(key, safe="") + ".lock"), "w")
        while not cancellation.wait(0.01):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            except BlockingIOError:
                pass  # Another client leads.
        return None

    def leads(self, key, owner):
        """What your application would believe now. Delete this method if it never checks."""
        return key in self.files

    def resign(self, key, owner):
        """Called after every campaign, however that ended."""
        if key in self.files:
            self.files.pop(key).close()


serve(Elector)
