loss: After two TTLs
token: No
change: Stop work by your own timer
causes:
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    origin: library
    why: >-
      `Lease.keepalive` in src/lease.ts gives a lease up only when etcd says that it has expired, or after two TTLs
      without an answer. etcd elects the next candidate after one.
  - anomalies: [late-grant]
    origin: library
    why: >-
      A campaign emits `elected` once the candidates ahead of it are gone, without checking that its own key is still
      there. [The details](findings/node-etcd3.md).
  - anomalies: [no-leader, starved-waiter]
    faults: [lost-reply]
    origin: library
    why: >-
      A campaign whose first transaction is retried can wait for its own key, and so block everybody. [The
      details](findings/node-etcd3.md#a-second-bug-a-campaign-can-wait-for-itself).
bugs:
  - title: A waiter leads as soon as the waiter before it leaves the queue
    report: https://github.com/microsoft/etcd3/issues/176
    symptom: [two-leaders]
    shows: --library etcd3@1.1.1 --nodes 1 --set ttl-ms=2000 --nemesis none
    fixed: --library etcd3@1.1.2 --nodes 1 --set ttl-ms=2000 --nemesis none
