loss: Never
token: No
change: Retry, and ask `get_owner_id`
note: >-
  By default the lock never expires, and a crashed holder keeps it for good. The adapter takes the README's remedy for
  that.
variants:
  checking: --set check=on --set ttl-ms=5000
  on Sentinel: --nodes 3 --set ttl-ms=5000
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    uses: [checking]
    origin: design
    why: >-
      A reply to `get_owner_id` can arrive after the lock has passed on, and the holder then works for one more step.
  - anomalies: [after-failover]
    faults: [partition]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, two-leaders, unfenced-act]
    faults: [connection-reset, lost-reply]
    origin: library
    why: >-
      One failed renewal ends the library's thread, so the lock expires although the network is healthy again. [The
      details](findings/python-redis-lock.md).
  - anomalies: [cut-off-leader, late-grant, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      The lock has no signal of loss, so a holder that cannot renew works on. `acquire` returns true however late the
      reply comes.
bugs:
  - title: A release deletes its wake-up signal, so a waiter that is not yet listening sleeps on a free lock
    report: https://github.com/ionelmc/python-redis-lock/issues/71
    symptom: [no-leader, starved-waiter]
    in: { phase: waiting }
    shows: --library python-redis-lock@3.3.1 --set expire=off --set ttl-ms=400 --set check=on --nemesis slow-reply
    fixed: --library python-redis-lock@3.4.0 --set expire=off --set ttl-ms=400 --set check=on --nemesis slow-reply
    note: The late reply must come within the second for which 3.4.0 keeps the signal, so the TTL is short.
