loss: Never
token: No
change: Set socket and lock timeouts
note: >-
  Each client has an owner name of its own, as if it had its own host. The adapter creates the table
  `fencepost_shedlock`.
disclaimer: >-
  The README says that more than one process holds the lock if a task outlasts `lockAtMostFor`.
causes:
  - anomalies: [two-leaders]
    origin: design
    why: >-
      When a client stopped in the middle of its unlock and then went on, two rivals got the lock within milliseconds.
      Their statements seem to have waited for its open transaction while their time ran, [as Spring Integration's
      do](findings/java-spring-integration.md).
  - anomalies: [late-grant, cut-off-leader, after-failover, unfenced-act]
    origin: design
    why: >-
      `lockAtMostFor` runs from when the database got the statement, and nothing tells a task that it is over.
      PostgreSQL's driver has no socket timeout by default, so a reply can come at any time.
