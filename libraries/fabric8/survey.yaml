faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    faults: [client-cut, slow-reply]
    origin: library
    why: >
      LeaderElector.renewWithTimeout looks at the renew deadline only between attempts. An attempt blocks for as long as the client's
      own timeout and retries allow, so onStopLeading can come long after the Lease has passed on.
not-reproduced:
  - title: A candidate judges expiry by its own lease duration
    report: fabric8io/kubernetes-client#7160
    why: Not tried. It needs clients with different lease durations, and a run gives all its clients the same options.
  - title: A candidate leads as soon as it has read its own name
    report: fabric8io/kubernetes-client#7350
    why: Not run, for lack of time. It needs identity=stable, and a slow reply to a former leader's first read.
