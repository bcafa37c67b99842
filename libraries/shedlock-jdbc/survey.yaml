loss: Never
token: No
change: Set a socket timeout
note: >-
  Each client has an owner name of its own, as if it had its own host. The adapter creates the table
  `fencepost_shedlock`.
disclaimer: >-
  The README says that more than one process holds the lock if a task outlasts `lockAtMostFor`.
causes:
  - anomalies: [late-grant, cut-off-leader, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      `lockAtMostFor` runs from when the database got the statement, and nothing tells a task that it is over.
      PostgreSQL's driver has no socket timeout by default, so a reply can come at any time.
