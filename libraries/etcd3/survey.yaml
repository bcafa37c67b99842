faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, partition, pause, kill]
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    origin: library
    why: >-
      `Lease.keepalive` in src/lease.ts gives a lease up only when etcd says that it has expired, or after two TTLs without
      an answer. etcd elects the next candidate after one.
