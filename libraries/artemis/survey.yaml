loss: By a timer
token: No
change: Lower `session-percent`
note: >-
  Its listener is called when the session counts as lost. Our server's tick is 200 ms, a tenth of the default.
  ZooKeeper rounds an expiry up to the next tick, so a brief overlap is rarer on a default server.
variants:
  earlier notice: --set session-percent=10 --set ttl-ms=5000
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    faults: [client-cut, slow-reply, latency]
    origin: library
    why: >-
      `CuratorDistributedLockManager.stateChanged` calls the lock's listener when the connection is LOST, and not when
      it is SUSPENDED. ZooKeeper's client suspends after two thirds of the session, and Curator then waits for
      `session-percent` of it, by default 33. That leaves a margin of 0.33% of the session, which is 60 ms by default.
      ZooKeeper's client also has a fixed sleep of 100 ms, so a brief overlap is possible.
