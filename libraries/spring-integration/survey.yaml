faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
causes:
  - anomalies: [unfenced-act]
    faults: [slow-reply]
    origin: design
    why: >
      RedisLock.renew in RedisLockRegistry reports what the server answered, however long the reply took. A success can thus arrive
      after the lock has expired and passed on, and the registry has no token with which the work could be refused.
bugs:
  - title: Unlock checks the owner in one request and deletes in another
    report: spring-projects/spring-integration#8699
    symptom: [two-leaders, lost-lead]
    in: { phase: resigning }
    budget: 15
    shows: --library spring-integration@6.1.2 --nemesis slow-reply
    fixed: --library spring-integration@6.1.3 --nemesis slow-reply
    note: >
      These releases have no renewLock, so the adapter renews by entering the lock again.
not-reproduced:
  - title: JdbcLockRegistry compares local times of different zones
    report: spring-projects/spring-integration#3885
    why: Not tried. The adapter uses only the Redis registry, and all clients of a run have the same time zone.
