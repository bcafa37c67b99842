loss: When a renewal returns
token: No
change: Stop work by your own timer
note: >-
  `acquire` counts the lock's `expiration` from its first attempt, so keep its retries much shorter than the TTL
  (mike-marcacci/node-redlock#296).
variants:
  extending by hand: --set renewal=extend
causes:
  - anomalies: [late-grant]
    uses: [extending by hand]
    origin: library
    why: >-
      `acquire` returns a lock however late the replies come, even one whose `expiration` has passed. Version 4 checked
      that, and mike-marcacci/node-redlock#369 would check it again.
  - anomalies: [cut-off-leader, unfenced-act]
    uses: [extending by hand]
    origin: design
    why: >-
      `extend` waits for its replies without a deadline, and the README's example then works on without reading
      `expiration`. The holder spends most of a long overlap inside `extend`, and then works for one more step.
  - anomalies: [two-leaders, unnoticed-loss, unfenced-act]
    faults: [clock-jump]
    origin: library
    why: >-
      `using` plans each extension by the wall clock. If that jumps back during an extension, the next one comes as
      much too late. [The
      details](findings/node-redlock.md#a-second-bug-a-wall-clock-that-jumps-back-stops-the-extensions).
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    origin: library
    why: >-
      `using` aborts its signal only after an extension has failed, and not when the lock's `expiration` passes. By
      default it extends 500 ms before that, so a short cut is enough. [The details](findings/node-redlock.md).
bugs:
  - title: acquire() returns a lock that has already run out
    report: https://github.com/mike-marcacci/node-redlock/pull/369
    symptom: [late-grant]
    in: { phase: campaigning }
    budget: 10
    shows: --library redlock@5.0.0-beta.2 --set renewal=extend --set ttl-ms=1000 --set retry-count=0 --nemesis slow-reply
    fixed: --library redlock@4.2.0 --set renewal=extend --set ttl-ms=1000 --set retry-count=0 --nemesis slow-reply
    note: The older release is the sound one. It checks that time is left before it returns a lock, and version 5 dropped that check.
