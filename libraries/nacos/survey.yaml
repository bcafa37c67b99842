faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
causes:
  - anomalies: [two-leaders, unfenced-act]
    faults: [none]
    origin: design
    why: >
      The lock cannot be renewed and gives no signal of loss. On the server, MutexAtomicLock.tryLock grants it again once its time
      has passed, so a holder that works for longer overlaps its successor. MutexAtomicLock.unLock checks no owner, so that holder's
      unlock then frees the successor's lock too.
not-reproduced:
  - title: Anybody's unlock frees the lock
    report: alibaba/nacos#15279
    why: >
      The table's run cannot tell it from a holder that overstays. One run with expiry-ttls=4 and unlocks that were held up passed
      on a busy machine, and the reason is not known.
