faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, partition, pause, kill]
further-faults: [latency, connection-reset]
bugs:
  - title: A reader waits for writers that queued after it, and they wait for the reader
    report: https://github.com/python-zk/kazoo/issues/649
    symptom: [no-leader, starved-waiter]
    shows: --library kazoo@2.8.0 --set reader=c0 --set keys=1 --set ttl-ms=2000 --set failover-ms=1000 --nodes 1 --nemesis none --duration 8
    fixed: --library kazoo@2.9.0 --set reader=c0 --set keys=1 --set ttl-ms=2000 --set failover-ms=1000 --nodes 1 --nemesis none --duration 8
