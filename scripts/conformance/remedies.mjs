// What a user should do about a broken cell, written after examining its violation. The first entry that matches the
// table's id and the row's "workload guarantee" counts. A cell without one gets the report's general advice.
export const remedies = [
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
    rows: /^(cas|ownership|assignment)/,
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
];
