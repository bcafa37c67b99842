faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
further-faults: [latency, connection-reset]
bugs:
  - title: A release deletes its wake-up signal, so a waiter that is not yet listening sleeps on a free lock
    report: https://github.com/ionelmc/python-redis-lock/issues/71
    symptom: [no-leader, starved-waiter]
    in: { phase: waiting }
    shows: --library python-redis-lock@3.3.1 --set expire=off --set ttl-ms=400 --nemesis slow-reply
    fixed: --library python-redis-lock@3.4.0 --set expire=off --set ttl-ms=400 --nemesis slow-reply
    note: The late reply must come within the second for which 3.4.0 keeps the signal, so the TTL is short.
causes:
  - anomalies: [unfenced-act]
    faults: [slow-reply]
    origin: design
    why: >-
      `get_owner_id` in redis_lock/__init__.py says who held the lock when Redis read it, and the lock gives no fencing token.
      An answer that took longer than the TTL is acted on after the lock has passed on.
