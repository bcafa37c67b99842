loss: By a timer
token: No
change: Turn `ReleaseOnCancel` off
note: >-
  The leader's context ends at the renew deadline. The times and `ReleaseOnCancel` are the example's. The example sets
  no request timeout, so the adapter sets the one of `NewFromKubeconfig`. Without one, or with the more usual times of
  15, 10 and 2 s, it has two leaders in [further ways](findings/go-client-go.md).
disclaimer: >
  The comment at the head of the leaderelection package says that it does not fence, so more than one client may act as the leader.
variants:
  no request timeout: --set request-timeout=off
causes:
  - anomalies: [late-grant, cut-off-leader, unfenced-act]
    faults: [slow-reply]
    uses: [no request timeout]
    origin: library
    why: >-
      `acquire` accepts a reply however late it comes, and the new leader then leads for `RenewDeadline` on a lease that
      may have passed on. [The
      details](findings/go-client-go.md#a-late-reply-to-an-acquisition-starts-a-term-on-a-lease-that-has-passed-on).
  - anomalies: [unnoticed-loss]
    faults: [client-pause]
    origin: design
    why: >-
      If a successor has come and gone while the leader was frozen, the leader's next renewal takes the free Lease
      again. The application is not told that its term was interrupted.
  - anomalies: [two-leaders, lost-lead, unfenced-act]
    faults: [client-pause]
    origin: library
    why: >-
      With `ReleaseOnCancel`, a leader that wakes after its lease has passed on empties its successor's lease, because
      `tryRelease` asks its own old record who the holder is. [The
      details](findings/go-client-go.md#a-late-release-blanks-the-successors-lease).
bugs:
  - title: With ReleaseOnCancel, a leader that is cut off is told only after its lease has passed on
    report: none found
    symptom: [cut-off-leader]
    in: { phase: leading }
    budget: 10
    shows: --library client-go@0.37.4 --set release-on-cancel=on --set ttl-ms=4000 --set renew-deadline-ms=2667 --set retry-period-ms=533 --set request-timeout=off --nemesis client-cut
    fixed: --library client-go@0.37.4 --set release-on-cancel=off --set ttl-ms=4000 --set renew-deadline-ms=2667 --set retry-period-ms=533 --set request-timeout=off --nemesis client-cut
    note: Unfixed. See [the finding](findings/go-client-go.md).
  - title: A late release blanks the successor's lease
    report: none found
    symptom: [two-leaders]
    in: { phase: leading }
    budget: 20
    shows: --library client-go@0.37.4 --set release-on-cancel=on --set renew-deadline-ms=3500 --set retry-period-ms=800 --set ttl-ms=4000 --set request-timeout=off --nemesis client-cut
    fixed: --library client-go@0.33.13 --set release-on-cancel=on --set renew-deadline-ms=3500 --set retry-period-ms=800 --set ttl-ms=4000 --set request-timeout=off --nemesis client-cut
    note: >
      It came in with 0.34.0, so the other side is an older release. The cut-off leader overlaps its successor on both. The
      symptom is a race: a waiter must take the blank lease before the successor's next renewal.
