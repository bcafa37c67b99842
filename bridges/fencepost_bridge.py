"""Serves a Python store or elector to `fencepost run --adapter-command`. Copy this file; it needs only Python 3.8.

    from fencepost_bridge import serve

    serve(lambda context: MyLock(context.endpoints[0]))

The object needs no base class. Its methods are found by the names that Fencepost's docs/adapters.md lists.
"""

import asyncio
import concurrent.futures
import inspect
import json
import os
import queue
import re
import select
import sys
import threading
import time
import traceback
from typing import Dict, List, NamedTuple, Optional, Union

__all__ = ["Cancellation", "Context", "Grant", "NotApplied", "serve"]

_VERSION = 1
_CONTRACT = (
    "get put putIfAbsent tryAcquire delete getWithPrefix watch acquire heartbeat release campaign leads resign close"
).split()

try:
    time.sleep(1e-6)
except OSError:
    # The fault clock-jump loads libfaketime, which before 0.9.11 breaks time.sleep in Python 3.11 and later.
    time.sleep = lambda seconds: select.select([], [], [], seconds) and None


class Context(NamedTuple):
    """What an adapter is told when it is made."""

    endpoints: List[str]  # "host:port" of every node, this client's own first. Empty without --backend.
    routes: Dict[str, str]  # The "host:port" to dial for each address by which the servers know each other.
    options: Dict[str, str]  # The --set pairs.


class Grant(NamedTuple):
    """An answer of `campaign` that also gives the TTL that the store really granted."""

    token: Union[int, str, None] = None
    ttl_ms: Optional[int] = None


class NotApplied(Exception):
    """Says that an operation did not take effect and never will. Any other exception leaves the outcome unknown."""


class Cancellation(threading.Event):
    """The optional fourth argument of `campaign`. It is set when the client should stop waiting."""

    def __init__(self):
        super().__init__()
        self._done = concurrent.futures.Future()

    def on_set(self, callback):
        """Calls `callback()` on another thread when the event is set, or at once if it already is."""
        self._done.add_done_callback(lambda _: callback())

    def set(self):
        super().set()
        if not self._done.done():
            self._done.set_result(None)


def serve(factory):
    """Makes the adapter with `factory(context)`, answers Fencepost's calls until its input ends, and then exits."""
    # Replies get standard output to themselves. Whatever else is printed, also by C code, goes to the log.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.excepthook = _crash
    bridge = _Bridge(factory, replies)
    for line in sys.stdin.buffer:
        bridge.dispatch(json.loads(line))
    sys.stderr.flush()
    os._exit(0)


def _crash(uncaught):
    """An adapter whose background thread has died must not go on to pass."""
    traceback.print_exception(uncaught.exc_type, uncaught.exc_value, uncaught.exc_traceback)
    sys.stderr.flush()
    os._exit(1)


def _spawn(target, *args):
    threading.Thread(target=target, args=args, daemon=True).start()


class _Term:
    """The thread that runs a campaign and then its `leads`, re-entries and resigns. Many locks belong to a thread."""

    def __init__(self, owner):
        self.owner = owner
        self.campaigning = True
        self.resigns_due = 0
        self.tasks = queue.SimpleQueue()
        _spawn(self._work)

    def end(self):
        self.tasks.put(None)

    def _work(self):
        for task in iter(self.tasks.get, None):
            task()


class _Bridge:
    def __init__(self, factory, replies):
        self._factory = factory
        self._replies = replies
        self._sending = threading.Lock()
        self._methods = {}
        self._watches = {}  # What ends each watch, by the id of the call that began it.
        self._campaigns = {}  # The cancellation of each open campaign, by the id of that call.
        self._terms = {}  # The latest term on each key. Only the reading thread uses it.
        self._loop = asyncio.new_event_loop()  # Runs the adapter's coroutines, if it has any.
        _spawn(self._loop.run_forever)

    def dispatch(self, call):
        """Chooses the thread for a call. After `start` it never blocks, so that a blocked call holds up no other."""
        id, name, args = call["id"], call["method"], call["args"]
        if call["fencepost"] != _VERSION:
            self._send(id=id, error=f"this bridge speaks only version {_VERSION}")
        elif name == "start":
            self._answer(id, name, args)
        elif name == "cancel":
            cancelled = self._campaigns.pop(args[0], None)
            if cancelled:
                _spawn(cancelled.set)
            self._send(id=id)
        elif name == "campaign":
            self._begin_campaign(id, *args)
        elif name in ("leads", "resign") and self._is_current_term(*args[:2]):
            term = self._terms[args[0]]
            term.tasks.put(lambda: self._answer(id, name, args))
            term.resigns_due -= name == "resign"
            if term.resigns_due == 0:
                self._terms.pop(args[0]).end()
        else:
            _spawn(self._answer, id, name, args)

    def _begin_campaign(self, id, key, owner, ttl_ms, hold=None):
        if not (hold and hold.get("reentry") and self._is_current_term(key, owner)):
            if key in self._terms:
                self._terms[key].end()
            self._terms[key] = _Term(owner)
        term = self._terms[key]
        term.campaigning = True
        term.resigns_due += 1
        cancellation = self._campaigns[id] = Cancellation()
        term.tasks.put(lambda: self._answer(id, "campaign", [term, cancellation, hold, key, owner, ttl_ms]))

    def _is_current_term(self, key, owner):
        term = self._terms.get(key)
        return term is not None and term.owner == owner and not term.campaigning

    def _answer(self, id, name, args):
        try:
            reply = {"result": self._perform(id, name, args)}
        except Exception as error:
            if name == "start":
                traceback.print_exc()
            reply = {"error": f"{type(error).__name__}: {error}", "notApplied": isinstance(error, NotApplied)}
        self._send(id=id, **reply)

    def _perform(self, id, name, args):
        if name == "start":
            return self._start(args[0])
        if name == "campaign":
            return self._campaign(id, *args)
        if name == "resign":
            return self._result(self._methods[name](*args[:2], **self._mode_for(name, *args[2:])))
        if name == "watch":
            listener = lambda key, value: self._send(watch=id, key=key, value=value)
            self._watches[id] = self._result(self._methods[name](args[0], listener))
            return None
        if name == "unwatch":
            end = self._watches.pop(args[0], None)
            return end and self._result(end())
        answer = self._result(self._methods[name](*args))
        return _grant(answer) if name == "acquire" else answer

    def _start(self, given):
        adapter = self._result(self._factory(Context(given["endpoints"], given["routes"], given["options"])))
        for name in _CONTRACT:
            snake_case = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)
            method = getattr(adapter, snake_case, None) or getattr(adapter, name, None)
            if callable(method):
                self._methods[name] = method
        takes_mode = "campaign" in self._methods and self._mode_for("campaign")
        return {"methods": list(self._methods), "features": ["reentry", "modes"] if takes_mode else ["reentry"]}

    def _mode_for(self, name, hold=None):
        """The keyword argument for a method that has a parameter `mode`."""
        takes_mode = "mode" in inspect.signature(self._methods[name]).parameters
        return {"mode": (hold or {}).get("mode", "write")} if takes_mode else {}

    def _campaign(self, id, term, cancellation, hold, *args):
        campaign, mode = self._methods["campaign"], self._mode_for("campaign", hold)
        others = [name for name in inspect.signature(campaign).parameters if name not in mode]
        try:
            if len(others) <= len(args):
                answer = self._result(campaign(*args, **mode), cancellation)
            elif mode:
                answer = self._result(campaign(*args, **mode, **{others[len(args)]: cancellation}))
            else:
                answer = self._result(campaign(*args, cancellation))
            return _grant(answer)
        finally:
            term.campaigning = False
            self._campaigns.pop(id, None)

    def _result(self, answer, cancellation=None):
        """Waits for the answer if it is awaitable. `cancellation` cancels that wait, whose answer is then None."""
        if not inspect.isawaitable(answer):
            return answer

        async def wait():
            task = asyncio.ensure_future(answer)
            if cancellation:
                cancellation.on_set(lambda: self._loop.call_soon_threadsafe(task.cancel))
            try:
                return await task
            except asyncio.CancelledError:
                if not (cancellation and cancellation.is_set()):
                    raise

        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result()

    def _send(self, **fields):
        # Bytes and other objects are sent as a list, which Fencepost refuses. Their str() could pass for a value.
        line = json.dumps({"fencepost": _VERSION, **fields}, default=lambda value: [type(value).__name__])
        with self._sending:
            self._replies.write(f"\n{line}\n".encode())
            self._replies.flush()


def _grant(answer):
    """None and False are refusals, True is a grant without a token, and anything else is a Grant or its token."""
    if answer is None or answer is False:
        return None
    token, ttl_ms = answer if isinstance(answer, Grant) else (None if answer is True else answer, None)
    # A large token is sent as text, since a reader of JSON rounds numbers from 2^53 up.
    fields = {"token": str(token) if isinstance(token, int) and abs(token) >= 2**53 else token, "ttlMs": ttl_ms}
    return {name: value for name, value in fields.items() if value is not None}
