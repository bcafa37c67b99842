faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
variants:
  - flags: --set release-on-cancel=on
    about: with withReleaseOnCancel(true)
    faults: [none, client-cut]
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    faults: [client-cut, slow-reply]
    origin: library
    why: >
      LeaderElector.renewWithTimeout looks at the renew deadline only between attempts. An attempt blocks for as long as the client's
      own timeout and retries allow, so onStopLeading can come long after the Lease has passed on.
  - anomalies: [late-grant]
    faults: [slow-reply]
    origin: library
    why: >
      LeaderElector.tryAcquireOrRenew calls onStartLeading when the reply to its write arrives, without checking how much of the
      Lease is left.
bugs:
  - title: A candidate compares the leader's wall clock with its own
    report: None found; see findings/java-fabric8.md
    symptom: [two-leaders, cut-off-leader]
    shows: --library fabric8@8.0.0 --scenario libraries/fabric8/skewed-clock.yaml
not-reproduced:
  - title: A candidate judges expiry by its own lease duration
    report: fabric8io/kubernetes-client#7160
    why: Not tried. It needs clients with different lease durations, and a run gives all its clients the same options.
  - title: A candidate leads as soon as it has read its own name
    report: fabric8io/kubernetes-client#7350
    why: Not tried. It needs identity=stable, and a slow reply to a former leader's first read.
