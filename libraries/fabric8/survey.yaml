faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
variants:
  - flags: --set release-on-cancel=on
    about: with withReleaseOnCancel(true)
    faults: [none, client-cut]
rarely:
  kill: >-
    The client retries a refused connection within one attempt, so the leader passes its renew deadline unchecked. When the API
    server is back, a rival takes the expired Lease if its retry comes first. The runs in the table missed that race, and
    [a scenario with more restarts and waiters](findings/java-fabric8.md#the-renew-deadline-does-not-end-a-blocked-renewal) shows it.
causes:
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    faults: [client-cut, slow-reply, kill]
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
    report: none found
    symptom: [two-leaders, cut-off-leader]
    in: { phase: waiting }
    budget: 25
    shows: --library fabric8@8.0.0 --set ttl-ms=4000 --nemesis clock-jump
    note: Unfixed. See [the finding](findings/java-fabric8.md).
  - title: While the client retries a request to a dead API server, the leader ignores its renew deadline
    report: none found
    symptom: [after-failover]
    shows: --library fabric8@8.0.0 --scenario libraries/fabric8/server-restarts.yaml
    fixed: --library fabric8@8.0.0 --set request-retries=0 --scenario libraries/fabric8/server-restarts.yaml
    needs: >-
      three restarts of the server in a row, since the symptom is a race. The episodes have not been tried on this bug, and its
      runs were judged before there were any
    note: Unfixed. See [the finding](findings/java-fabric8.md). The other side turns the client's retries off.
not-reproduced:
  - title: A candidate judges expiry by its own lease duration
    report: fabric8io/kubernetes-client#7160
    why: Not tried. It needs clients with different lease durations, and a run gives all its clients the same options.
  - title: A candidate leads as soon as it has read its own name
    report: fabric8io/kubernetes-client#7350
    why: Not tried. It needs identity=stable, and a slow reply to a former leader's first read.
