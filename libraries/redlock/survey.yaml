faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
variants:
  - flags: --set renewal=extend
    about: The leader calls extend() between steps of its work.
    faults: [none, client-cut, slow-reply]
  - flags: --set retry-count=10
    about: The library's default retries, which can last longer than this TTL.
    faults: [none]
bugs:
  - title: acquire() returns a lock that has already run out
    report: https://github.com/mike-marcacci/node-redlock/issues/296
    symptom: [late-grant]
    in: { phase: campaigning }
    budget: 10
    shows: --library redlock@5.0.0-beta.2 --set renewal=extend --nemesis slow-reply
    fixed: --library redlock@4.2.0 --set renewal=extend --nemesis slow-reply
    note: The older release is the sound one. It checks that time is left before it returns a lock, and version 5 dropped that check.
rarely:
  kill: >-
    One run on a busy machine had them, and the seven in the table did not. By the source, it takes a lock that was won on only two
    servers, one of which then goes down. [The details](findings/node-redlock.md).
causes:
  - anomalies: [late-grant]
    origin: library
    why: >-
      `acquire` in src/index.ts returns the lock without checking that any of its time is left, so a late reply grants one that
      has already passed on.
  - anomalies: [lost-lead]
    faults: [none]
    origin: library
    why: >-
      `acquire` in src/index.ts counts the lock's `expiration` from its first attempt, and not from the one that won. After long
      retries a fresh lock thus looks expired, and `using` aborts its signal.
    remedy: Keep the retries shorter than the TTL. The first table is such a run.
  - anomalies: [after-failover, unfenced-act]
    faults: [kill, pause]
    origin: library
    why: >-
      A lock that was won on two servers of three is never extended to the third. If one of the two goes down, the votes on an
      extension are one to one, and `_attemptOperation` in src/index.ts waits for the last without a deadline. The lock runs
      out meanwhile, and `using` does not abort its signal. [The details](findings/node-redlock.md).
  - anomalies: [cut-off-leader, unfenced-act]
    origin: library
    why: >-
      `using` in src/index.ts aborts its signal only after an extension has failed. Nothing aborts it when the lock's
      `expiration` passes, so it stays clear for as long as the extension waits for the servers. A late reply to `extend` is taken for a
      success in the same way.
    remedy: Call extend() yourself between steps of the work. The run under client-cut then passes.
