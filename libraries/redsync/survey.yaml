loss: It does not, unless it reads `Until`
token: No
change: Stop work at `Until`
disclaimer: >
  The README says that the algorithm is a proposal that has not been formally analyzed.
variants:
  renewing: --set renewal=on
  three servers: --nodes 3
causes:
  - anomalies: [cut-off-leader, late-grant, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      The lock does not renew itself. `Lock` refuses a grant with no time left, but it may return one with less time
      than the work takes, and only `Until` says so.
