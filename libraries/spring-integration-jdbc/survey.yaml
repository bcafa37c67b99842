loss: Never
token: No
change: Set a socket timeout; sync clocks
note: >-
  The adapter creates the table `fencepost_lock`.
causes:
  - anomalies: [two-leaders, cut-off-leader, unfenced-act]
    faults: [clock-jump]
    origin: design
    why: >-
      `DefaultLockRepository` writes and compares times from each client's own wall clock, so a client whose clock is
      ahead takes a fresh lock.
  - anomalies: [late-grant, cut-off-leader, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      By default the lock is not renewed. Its expiry is fixed before the statement is sent, so a late reply or a pause
      leaves the holder less time than it thinks, or none.
not-reproduced:
  - title: JdbcLockRegistry compares local times of different zones
    report: spring-projects/spring-integration#3885
    why: Not tried. The adapter needs 7.0.0 or later, and all clients of a run have the same time zone.
