loss: By a timer
token: No
change: Listen for `SUSPENDED`
note: >-
  The lock gives no signal of loss. The first example has no connection listener, but the lock's own page strongly
  recommends one, so the adapter stops work when the connection is suspended. A server with default settings grants a
  session of at most 40 s.
disclaimer: >-
  Tech Note 10 says that after a long pause of the JVM, two clients can believe that they hold the lock.
variants:
  latch: --set recipe=latch --set ttl-ms=5000
bugs:
  - title: A latch never rejoins if its parent node has gone
    report: CURATOR-724
    symptom: [no-leader]
    shows: --library curator@5.7.1 --scenario libraries/curator/lost-parent.yaml
    fixed: --library curator@5.8.0 --scenario libraries/curator/lost-parent.yaml
    needs: a server that comes back without its data, and clients that keep their latches
  - title: A latch leads on a dead session's node
    report: CURATOR-696
    symptom: [after-failover]
    shows: --library curator@5.6.0 --set recipe=latch --set resign-after-loss=off --set ttl-ms=4000 --set base-ttl-ms=4000 --set connection-timeout-ms=4000 --nemesis kill
    fixed: --library curator@5.7.0 --set recipe=latch --set resign-after-loss=off --set ttl-ms=4000 --set base-ttl-ms=4000 --set connection-timeout-ms=4000 --nemesis kill
  - title: After a downgrade from write to read, a waiting writer overlooks the reader
    report: CURATOR-621
    symptom: [writer-not-alone]
    in: { phase: leading, variant: downgrade }
    shows: --library curator@5.4.0 --set recipe=read-write --set ttl-ms=2000 --set base-ttl-ms=2000 --set connection-timeout-ms=2000 --nemesis none
    fixed: --library curator@5.5.0 --set recipe=read-write --set ttl-ms=2000 --set base-ttl-ms=2000 --set connection-timeout-ms=2000 --nemesis none
  - title: A semaphore leaks a permit when its waiter loses the session
    report: CURATOR-335
    symptom: [kept-waiting]
    in: { phase: waiting }
    shows: --library curator@2.10.0 --set recipe=semaphore --set ttl-ms=2000 --set base-ttl-ms=2000 --set connection-timeout-ms=2000 --nemesis client-cut
    fixed: --library curator@2.11.0 --set recipe=semaphore --set ttl-ms=2000 --set base-ttl-ms=2000 --set connection-timeout-ms=2000 --nemesis client-cut
    note: >
      A cut at the waiter's 4th request or a later one shows it on 2.10.0, and not on 2.11.0. A cut at its 3rd request keeps
      clients waiting on both releases, so the other side is not clean. We have not traced that.
  - title: A semaphore leaks a permit when its waiter is interrupted
    report: CURATOR-462
    symptom: [kept-waiting]
    in: { phase: waiting }
    shows: --library curator@4.0.1 --set recipe=semaphore --set ttl-ms=2000 --set base-ttl-ms=2000 --set connection-timeout-ms=2000 --nemesis none
    fixed: --library curator@4.2.0 --set recipe=semaphore --set ttl-ms=2000 --set base-ttl-ms=2000 --set connection-timeout-ms=2000 --nemesis none
    note: The fix came in 4.1.0, whose watchers throw an IncompatibleClassChangeError on Java 17.
