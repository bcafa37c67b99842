loss: It does not, unless it watches `Session.Done`
token: The revision
change: Watch `Done`, and pass the revision on
disclaimer: >
  The README of etcd's contrib/lock says that a lock on a lease cannot give mutual exclusion by itself, and that the resource must
  check a fencing token.
variants:
  watching: --set watch-session=on
  watching and fenced: --set watch-session=on --set fencing=on
  election: --set recipe=election --set watch-session=on --set fencing=on
causes:
  - anomalies: [cut-off-leader, after-failover, two-leaders, unfenced-act]
    origin: design
    why: >-
      A holder that only locks, works and unlocks is not told when its lease runs out. Watching `Session.Done` leaves
      no margin either: `recvKeepAlive` in lease.go counts a whole TTL from when a reply arrives, and `deadlineLoop`
      looks at that deadline once a second. So the channel closes up to a second, plus the last reply's delay, after
      the lease has run out, however long the TTL is. etcd-io/etcd#19091 reports a stale read that comes from this.
    remedy: >-
      Pass the lock's revision to the resource as a fencing token.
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
