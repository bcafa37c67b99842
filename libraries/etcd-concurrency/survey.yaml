faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, partition, pause, kill]
bugs:
  - title: Election.Campaign wins on a session that has expired
    report: https://github.com/etcd-io/etcd/issues/19597
    symptom: [cut-off-leader, late-grant, two-leaders]
    shows: --library etcd-concurrency@3.7.5 --nodes 1 --set recipe=election --set watch-session=off --scenario libraries/etcd-concurrency/waiter-cut.yaml
    fixed: --library etcd-concurrency@3.7.5 --nodes 1 --set watch-session=off --scenario libraries/etcd-concurrency/waiter-cut.yaml
    note: >
      Unfixed. The other side is Mutex, which checks its own key after the wait. Neither side watches Session.Done. The
      report is about waiting on a dead session; cagriekin/charts#327 saw the false win.
  - title: Mutex.Lock succeeds on a session that has expired
    report: https://github.com/etcd-io/etcd/issues/11456
    symptom: [cut-off-leader, late-grant, two-leaders]
    shows: --library etcd-concurrency@0.5.0-alpha.5.0.20200910180754-dd1b699fc489 --nodes 1 --set watch-session=off --scenario libraries/etcd-concurrency/waiter-cut.yaml
    fixed: --library etcd-concurrency@3.7.5 --nodes 1 --set watch-session=off --scenario libraries/etcd-concurrency/waiter-cut.yaml
    note: The long version is Go's name for 3.4.13. The fix came in 3.5.0.
