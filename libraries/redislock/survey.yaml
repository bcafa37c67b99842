loss: The application's own `Refresh` fails
token: No
change: Give `Refresh` a deadline within the TTL
variants:
  no renewal: --set renewal=off
  sentinel: --nodes 3
causes:
  - anomalies: [after-failover]
    faults: [partition, pause, kill]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, late-grant, two-leaders, unfenced-act]
    origin: design
    why: >-
      The library leaves renewal to the application. The README's watchdog ends the work only when `Refresh` returns
      an error, which takes as long as go-redis's timeouts and retries allow.
