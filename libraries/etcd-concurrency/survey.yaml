loss: By watching `Done`
token: Yes
change: Watch `Done`, and fence
disclaimer: >
  The README of etcd's contrib/lock says that a lock on a lease cannot give mutual exclusion by itself, and that the resource must
  check a fencing token.
note: >-
  The example does not watch `Session.Done`. The adapter ends each term by closing its session.
variants:
  watching and fenced: --set watch-session=on --set fencing=on --set ttl-ms=5000
causes:
  - anomalies: [two-leaders]
    faults: [client-cut, slow-reply]
    origin: design
    why: >-
      The client gives a new lease up if its first keepalive has no reply within 5 s, whatever the TTL
      (`firstKeepAliveTimeout` in lease.go). It closes `Done` and renews no more, so a short cut is enough for a
      holder that does not watch that.
  - anomalies: [cut-off-leader, late-grant, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      A holder that only locks, works and unlocks is not told when its lease runs out. Watching `Done`
      leaves no margin either: `recvKeepAlive` counts a whole TTL from when a reply arrives, and `deadlineLoop` looks
      at that deadline once a second. etcd-io/etcd#19091 reports a stale read that comes from this. Pass the lock's
      revision to the resource as a fencing token.
bugs:
  - title: Election.Campaign wins on a session that has expired
    report: https://github.com/etcd-io/etcd/issues/19597
    symptom: [cut-off-leader, late-grant, two-leaders]
    in: { phase: waiting }
    shows: --library etcd-concurrency@3.7.5 --set recipe=election --nodes 1 --set watch-session=off --set ttl-ms=2000 --set fencing=on --nemesis client-cut
    fixed: --library etcd-concurrency@3.7.5 --nodes 1 --set watch-session=off --set ttl-ms=2000 --set fencing=on --nemesis client-cut
    note: >
      Unfixed. The other side is Mutex, which checks its own key after the wait. Neither side watches Session.Done. The
      report is about waiting on a dead session; cagriekin/charts#327 saw the false win.
  - title: Mutex.Lock succeeds on a session that has expired
    report: https://github.com/etcd-io/etcd/issues/11456
    symptom: [cut-off-leader, late-grant, two-leaders]
    in: { phase: waiting }
    shows: --library etcd-concurrency@0.5.0-alpha.5.0.20200910180754-dd1b699fc489 --nodes 1 --set watch-session=off --set ttl-ms=2000 --nemesis client-cut
    fixed: --library etcd-concurrency@3.7.5 --nodes 1 --set watch-session=off --set ttl-ms=2000 --set fencing=on --nemesis client-cut
    note: The long version is Go's name for 3.4.13. The fix came in 3.5.0.
