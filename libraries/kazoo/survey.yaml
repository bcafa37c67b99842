faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, partition, pause, kill]
further-faults: [latency, connection-reset]
bugs:
  - title: A reader waits for writers that queued after it, and they wait for the reader
    report: https://github.com/python-zk/kazoo/issues/649
    symptom: [no-leader, starved-waiter]
    in: { phase: leading }
    shows: --library kazoo@2.8.0 --set recipe=read-write --nodes 1 --nemesis none
    fixed: --library kazoo@2.9.0 --set recipe=read-write --nodes 1 --nemesis none
