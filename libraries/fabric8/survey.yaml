loss: When a renewal returns
token: No
change: Shorten timeouts and retries
note: >-
  A [clock that is ahead](findings/java-fabric8.md#a-candidate-takes-a-fresh-lease-if-the-clocks-disagree) gives two
  leaders too, which these runs did not try.
variants:
  short requests: --set request-timeout-ms=700 --set request-retries=0 --set release-on-cancel=off --set ttl-ms=5000
causes:
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    origin: library
    why: >-
      `renewWithTimeout` looks at the renew deadline only between attempts. An attempt blocks for as long as the
      client's own timeout and retries allow, so `onStopLeading` can come long after the Lease has passed on. With
      `releaseOnCancel`, it also waits for the release. [The
      details](findings/java-fabric8.md#the-renew-deadline-does-not-end-a-blocked-renewal).
bugs:
  - title: A candidate compares the leader's wall clock with its own
    report: none found
    symptom: [two-leaders, cut-off-leader]
    in: { phase: waiting }
    budget: 25
    shows: --library fabric8@8.0.0 --set release-on-cancel=off --set ttl-ms=4000 --set base-ttl-ms=4000 --nemesis clock-jump
    note: Unfixed. See [the finding](findings/java-fabric8.md).
  - title: While the client retries a request to a dead API server, the leader ignores its renew deadline
    report: none found
    symptom: [after-failover]
    shows: --library fabric8@8.0.0 --scenario libraries/fabric8/server-restarts.yaml
    fixed: --library fabric8@8.0.0 --set request-retries=0 --scenario libraries/fabric8/server-restarts.yaml
    needs: three restarts of the server in a row, since the symptom is a race. The full run at the library's own timings shows it too
    note: >-
      Unfixed. See [the finding](findings/java-fabric8.md). The other side turns the client's retries off. It can still
      have two leaders for a moment, if a server that is starting takes longer than the lease to answer a candidate.
not-reproduced:
  - title: A candidate judges expiry by its own lease duration
    report: fabric8io/kubernetes-client#7160
    why: Not tried. It was fixed in 7.5.0, and needs clients with different lease durations.
  - title: A candidate leads as soon as it has read its own name
    report: fabric8io/kubernetes-client#7350
    why: Not tried. It needs identity=stable, and a slow reply to a former leader's first read.
