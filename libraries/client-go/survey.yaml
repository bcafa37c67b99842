loss: Its context ends at the renew deadline
token: No
change: Set a request timeout
note: >-
  The times and `ReleaseOnCancel` are the example's. The example sets no request timeout, so the adapter sets the one
  of `NewFromKubeconfig`.
disclaimer: >
  The comment at the head of the leaderelection package says that it does not fence, so more than one client may act as the leader.
variants:
  no request timeout: --set request-timeout=off
  15, 10 and 2 s: --set renew-deadline-ms=10000 --set retry-period-ms=2000
  15, 10 and 2 s without release: --set renew-deadline-ms=10000 --set retry-period-ms=2000 --set release-on-cancel=off
causes:
  - anomalies: [late-grant]
    faults: [slow-reply]
    origin: library
    why: >-
      Without a request timeout, `acquire` in leaderelection.go takes a successful reply for a fresh lease however
      late it comes. `renew` then keeps trying for a whole `RenewDeadline`, even after it has read that another client
      holds the lease.
    remedy: >-
      Build the lock with `NewFromKubeconfig`, which sets a timeout.
  - anomalies: [cut-off-leader, unfenced-act]
    faults: [client-cut]
    origin: library
    why: >-
      With `ReleaseOnCancel`, `renew` in leaderelection.go calls `release` before `Run` cancels the leader's context.
      On a dead link that takes a second `RenewDeadline`, or one request timeout. The example's 60, 15 and 5 s leave
      room for that, and the usual 15, 10 and 2 s do not. [The details](findings/go-client-go.md).
    remedy: >-
      With such times, leave `ReleaseOnCancel` off.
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
