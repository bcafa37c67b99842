loss: When a renewal returns
token: No
change: Stop work by your own timer
variants:
  extending by hand: --set renewal=extend
causes:
  - anomalies: [late-grant]
    origin: library
    why: >-
      `acquire` in src/index.ts returns the lock without checking that any of its time is left, so a late reply grants
      one that has already passed on.
  - anomalies: [lost-lead]
    origin: library
    why: >-
      `acquire` counts the lock's `expiration` from its first attempt, and not from the one that won. After long
      retries a fresh lock thus looks expired, and `using` aborts its signal. mike-marcacci/node-redlock#296 reports
      this.
    remedy: >-
      Keep the retries much shorter than the TTL.
  - anomalies: [after-failover, unfenced-act]
    faults: [kill, pause]
    origin: library
    why: >-
      A lock that was won on two servers of three is never extended to the third. If one of the two goes down, the
      votes on an extension are one to one, and `_attemptOperation` waits for the last without a deadline. [The
      details](findings/node-redlock.md).
  - anomalies: [cut-off-leader, unfenced-act]
    origin: library
    why: >-
      `using` aborts its signal only after an extension has failed. Nothing aborts it when the lock's `expiration`
      passes, so it stays clear for as long as the extension waits for the servers. A late reply to `extend` is taken
      for a success in the same way.
bugs:
  - title: acquire() returns a lock that has already run out
    report: https://github.com/mike-marcacci/node-redlock/pull/369
    symptom: [late-grant]
    in: { phase: campaigning }
    budget: 10
    shows: --library redlock@5.0.0-beta.2 --set renewal=extend --set ttl-ms=1000 --set retry-count=0 --nemesis slow-reply
    fixed: --library redlock@4.2.0 --set renewal=extend --set ttl-ms=1000 --set retry-count=0 --nemesis slow-reply
    note: The older release is the sound one. It checks that time is left before it returns a lock, and version 5 dropped that check.
