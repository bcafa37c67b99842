loss: It does not
token: No
change: Set a socket timeout far below `lockAtMostFor`
note: >-
  In another run, at a TTL of 2 s, a late reply gave two holders for 0.6 s.
  Each client has an owner name of its own, as if it had its own host. The adapter creates the table
  `fencepost_shedlock`.
variants:
  extending: --set renewal=on
causes:
  - anomalies: [late-grant, cut-off-leader, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      `lockAtMostFor` runs from when the database got the statement, and nothing tells a task that it is over.
      PostgreSQL's driver has no socket timeout by default, so a reply can come at any time.
