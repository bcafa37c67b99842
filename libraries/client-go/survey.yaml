faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
disclaimer: >
  The comment at the head of the leaderelection package says that it does not fence, so more than one client may act as the leader.
causes:
  - anomalies: [late-grant, unfenced-act]
    faults: [slow-reply]
    origin: library
    why: >
      acquire in leaderelection.go gives its requests no deadline, and takes a successful reply for a fresh lease however late
      it comes. renew then keeps trying for a whole RenewDeadline, even after it has read that another client holds the lease.
  - anomalies: [cut-off-leader, unfenced-act]
    faults: [client-cut]
    origin: library
    why: >
      With ReleaseOnCancel, renew in leaderelection.go calls release before Run cancels the leader's context. On a dead link
      that takes a second RenewDeadline, by when the lease has passed on.
    remedy: Leave ReleaseOnCancel off.
variants:
  - flags: --set release-on-cancel=on
    about: with ReleaseOnCancel
    faults: [none, client-cut]
bugs:
  - title: With ReleaseOnCancel, a leader that is cut off is told only after its lease has passed on
    report: none found
    symptom: [cut-off-leader]
    in: { phase: leading }
    budget: 10
    shows: --library client-go@0.37.4 --set release-on-cancel=on --nemesis client-cut
    fixed: --library client-go@0.37.4 --set release-on-cancel=off --nemesis client-cut
    note: Unfixed. See [the finding](findings/go-client-go.md).
  - title: A late release blanks the successor's lease
    report: none found
    symptom: [two-leaders]
    in: { phase: leading }
    budget: 20
    shows: --library client-go@0.37.4 --set release-on-cancel=on --set renew-deadline-ms=3500 --set retry-period-ms=800 --nemesis client-cut
    fixed: --library client-go@0.33.13 --set release-on-cancel=on --set renew-deadline-ms=3500 --set retry-period-ms=800 --nemesis client-cut
    note: >
      It came in with 0.34.0, so the other side is an older release. The cut-off leader overlaps its successor on both. The
      symptom is a race: a waiter must take the blank lease before the successor's next renewal.
