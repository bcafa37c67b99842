loss: It does not
token: No
change: Ask `get_owner_id` before each step
note: >-
  By default the lock never expires, and a crashed holder keeps it for good. The adapter takes the README's remedy for
  that.
variants:
  checking: --set check=on
  no expiry: --set expire=off
  sentinel: --nodes 3
causes:
  - anomalies: [after-failover]
    faults: [partition, pause, kill]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, late-grant, two-leaders, unfenced-act]
    origin: design
    why: >-
      A failed renewal only ends the library's thread, so the holder works on. `get_owner_id` says who held the lock
      when Redis read it, so an answer that took longer than the TTL is acted on after the lock has passed on.
bugs:
  - title: A release deletes its wake-up signal, so a waiter that is not yet listening sleeps on a free lock
    report: https://github.com/ionelmc/python-redis-lock/issues/71
    symptom: [no-leader, starved-waiter]
    in: { phase: waiting }
    shows: --library python-redis-lock@3.3.1 --set expire=off --set ttl-ms=400 --set check=on --nemesis slow-reply
    fixed: --library python-redis-lock@3.4.0 --set expire=off --set ttl-ms=400 --set check=on --nemesis slow-reply
    note: The late reply must come within the second for which 3.4.0 keeps the signal, so the TTL is short.
