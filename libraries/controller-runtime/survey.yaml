loss: By a timer
token: No
change: Leave `ReleaseOnCancel` off
note: >-
  It elects with [client-go](#client-go), and sets a request timeout of half the renew deadline.
variants:
  release on cancel: --set release-on-cancel=on --set ttl-ms=5000
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    faults: [client-cut]
    origin: library
    why: >-
      With `LeaderElectionReleaseOnCancel`, client-go tries to release the Lease before it tells the leader to stop.
      With the request timeout of half the renew deadline, that is up to 17 s after the last renewal of a lease of 15
      s.
