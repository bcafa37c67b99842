loss: By a timer
token: No
change: Give the lock its own client
note: >-
  The adapter has the state listener that the docs recommend for every lock, which is called when a ping goes
  unanswered. Its client sends nothing else. One that keeps sending requests [never notices a silent
  server](findings/python-kazoo.md).
bugs:
  - title: A holder that keeps sending requests is not told that it is cut off
    report: none found
    symptom: [cut-off-leader]
    shows: --library kazoo@2.11.0 --nodes 1 --scenario libraries/kazoo/busy-leader-cut.yaml
    fixed: --library kazoo@2.11.0 --nodes 1 --set other-requests=off --scenario libraries/kazoo/busy-leader-cut.yaml
    needs: one episode, in which a leader that also reads through its client is cut off
    note: Unfixed. See [the finding](findings/python-kazoo.md). On the other side the holder sends only pings.
  - title: A reader waits for writers that queued after it, and they wait for the reader
    report: https://github.com/python-zk/kazoo/issues/649
    symptom: [no-leader, starved-waiter]
    in: { phase: leading }
    shows: --library kazoo@2.8.0 --set recipe=read-write --nodes 1 --set ttl-ms=4000 --nemesis none
    fixed: --library kazoo@2.9.0 --set recipe=read-write --nodes 1 --set ttl-ms=4000 --nemesis none
