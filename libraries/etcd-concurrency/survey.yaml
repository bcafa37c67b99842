faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, partition, pause, kill]
further-faults: [latency, connection-reset, outage, partition+client-cut]
disclaimer: >
  The README of etcd's contrib/lock says that a lock on a lease cannot give mutual exclusion by itself, and that the resource must
  check a fencing token.
causes:
  - anomalies: [cut-off-leader]
    origin: library
    why: >
      The client leaves no margin. `recvKeepAlive` in lease.go counts a whole TTL from when a reply arrives, and `deadlineLoop` looks
      at that deadline once a second. So Session.Done closes up to a second, plus the last reply's delay, after the lease has run
      out, however long the TTL is. etcd-io/etcd#19091 reports a stale read that comes from this.
    remedy: Pass the lock's revision to the resource as a fencing token. In these runs that refused the former leader's work.
bugs:
  - title: Election.Campaign wins on a session that has expired
    report: https://github.com/etcd-io/etcd/issues/19597
    symptom: [cut-off-leader, late-grant, two-leaders]
    in: { phase: waiting }
    shows: --library etcd-concurrency@3.7.5 --set recipe=election --nodes 1 --set watch-session=off --nemesis client-cut
    fixed: --library etcd-concurrency@3.7.5 --nodes 1 --set watch-session=off --nemesis client-cut
    note: >
      Unfixed. The other side is Mutex, which checks its own key after the wait. Neither side watches Session.Done. The
      report is about waiting on a dead session; cagriekin/charts#327 saw the false win.
  - title: Mutex.Lock succeeds on a session that has expired
    report: https://github.com/etcd-io/etcd/issues/11456
    symptom: [cut-off-leader, late-grant, two-leaders]
    in: { phase: waiting }
    shows: --library etcd-concurrency@0.5.0-alpha.5.0.20200910180754-dd1b699fc489 --nodes 1 --set watch-session=off --nemesis client-cut
    fixed: --library etcd-concurrency@3.7.5 --nodes 1 --set watch-session=off --nemesis client-cut
    note: The long version is Go's name for 3.4.13. The fix came in 3.5.0.
