loss: Never
token: No
change: Set socket and lock timeouts
note: >-
  The adapter creates the table `fencepost_lock`. Each client writes and compares times by its own wall clock, so keep
  the clocks in step.
causes:
  - anomalies: [two-leaders, cut-off-leader, late-grant, unfenced-act]
    origin: design
    why: >-
      By default the lock is not renewed, and its expiry is fixed before the statement is sent. So a late reply leaves
      the holder less time than it thinks, or none. So does a statement that waits for another client's open
      transaction. [The details](findings/java-spring-integration.md).
not-reproduced:
  - title: JdbcLockRegistry compares local times of different zones
    report: spring-projects/spring-integration#3885
    why: Not tried. The adapter needs 7.0.0 or later, and all clients of a run have the same time zone.
