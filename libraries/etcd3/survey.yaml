faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, partition, pause, kill]
causes:
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    origin: library
    why: >-
      `Lease.keepalive` in src/lease.ts gives a lease up only when etcd says that it has expired, or after two TTLs without
      an answer. etcd elects the next candidate after one. A partition that cuts off the leader's member has the same effect.
  - anomalies: [no-leader]
    faults: [lost-reply]
    origin: library
    why: >-
      By the source, a campaign whose first transaction is retried can wait for its own key. `Campaign.start` in
      src/election.ts finds that key, but passes the store's revision to `waitForElected` and not the key's.
      [The details](findings/node-etcd3.md#a-second-bug-a-campaign-can-wait-for-itself).
