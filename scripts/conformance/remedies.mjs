// What a user should do about a broken cell, written after examining its violation. The first entry that matches the
// table's id and the row's "workload guarantee" counts. A cell without one gets the report's general advice.
export const remedies = [
  {
    stores: /^redis-wait-overlap/,
    rows: /^cas/,
    text: 'A write that `WAIT` confirmed can be lost. With `wait=1`, Sentinel can promote the one replica that lacks it, such as one that was paused while the primary restarted. With `wait=2`, a primary that restarts on empty or earlier data before a failover makes its replicas forget the write too. `WAIT` only makes a loss less likely, so keep what must not be lost in a store with a quorum.',
  },
  {
    stores: /^redis-wait/,
    rows: /^cas/,
    text: '`WAIT` confirms writes and not reads, so a primary that is cut off still answers with what is out of date. Decide nothing from a read or a refused CAS.',
  },
  {
    stores: /^redis-wait/,
    rows: /^watch/,
    text: 'A write is visible before `WAIT` confirms it, and a failover can then undo it. Treat an event as a hint, and act only on a write of your own that was confirmed.',
  },
  {
    stores: /^redis-sentinel/,
    rows: /^watch/,
    text: 'A former primary takes writes until it is demoted, and they are then undone. Treat an event as a hint, and expect a key to go back.',
  },
  {
    stores: /redis/,
    rows: /^(cas|ownership|election|assignment)/,
    text: 'A primary that is cut off keeps taking writes while its successor takes others, and its own are then lost. Use such a lock only where a second owner is harmless, or move it to a store with a quorum.',
  },
  {
    stores: /^redlock/,
    rows: /exclusive-grants/,
    text: 'When a renewal misses its majority, redis-semaphore unlocks every server that it can reach, and only then reports the loss. The lease thus ends before the time that was promised, and a rival can have it at once. Stop work the moment a renewal fails, and never count on the rest of the TTL.',
  },
  {
    stores: /^redlock/,
    rows: /fenced-effects/,
    text: 'Redlock gives no token, so nothing can refuse the work of an owner that stalled or lost its lease early. Make the work safe to do twice, or use a store with fencing tokens.',
  },
  {
    stores: /nacos/,
    rows: /delete-result/,
    text: 'Nacos answers `true` to every delete. Take nothing from that answer.',
  },
  {
    stores: /nacos/,
    rows: /cas-after-delete/,
    text: 'A CAS of an absent key succeeds whatever it expects. Never delete a key that is used with a CAS: write a tombstone that is not blank.',
  },
  {
    stores: /nacos/,
    rows: /fresh-reads/,
    text: 'The ordinary read comes from a cache that is filled after the write is acknowledged. Decide nothing from a read, and let the CAS decide.',
  },
  {
    stores: /nacos/,
    rows: /^(contract.* one-|ownership|election)/,
    text: 'Clients that create one key at once can all be told that they won, and the first lease of a key is such a create. Create every key before clients compete for it, or use Nacos 3.1.',
  },
  {
    stores: /nacos-java/,
    rows: /^cas/,
    text: 'The client reads from the cache, and `publishConfigCas` answers `false` where it does not know the outcome, on top of what the server does with absent keys. After a `false`, find out who won before you act as the loser.',
  },
  {
    stores: /nacos/,
    rows: /^cas/,
    text: 'This workload deletes and creates keys, so it meets the faults of the contract above, with or without a fault of ours. Create each key once, never delete it, and decide nothing from a cached read.',
  },
  {
    stores: /nacos-3/,
    rows: /^watch/,
    text: 'The client API of Nacos 3 answers "not found" while a key is being rewritten in its cache. Confirm a delete with a read of the database.',
  },
  {
    stores: /^protocols/,
    rows: /as-published/,
    text: "Taken literally, EventMesh's rules let a takeover lower the token, after which a resource that checks tokens refuses the rightful owner for good. They also let an owner that was held up work past its lease. Keep the token in the tombstone, claim with one above it, and treat the lease as a deadline ([more](../../protocols/assignment/README.md#eventmeshs-rules-as-published)).",
  },
  {
    stores: /^protocols/,
    rows: /read-then-write/,
    text: 'This bug claims with a get and a put, which no store can make safe. Claim with a CAS.',
  },
  {
    stores: /^protocols/,
    rows: /empty-tombstone/,
    text: 'This bug releases with an empty value, which Nacos refuses, so the partition is stranded. Write a tombstone that is not blank.',
  },
];
