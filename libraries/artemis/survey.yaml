loss: A listener, when the session counts as lost
token: No
change: Lower `session-percent`
variants:
  earlier notice: --set session-percent=10
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    faults: [client-cut, slow-reply, latency]
    origin: library
    why: >-
      `CuratorDistributedLockManager.stateChanged` calls the lock's listener when the connection is LOST, and not when
      it is SUSPENDED. ZooKeeper's client suspends after two thirds of the session, and Curator then waits for
      `session-percent` of it, by default 33. That leaves a margin of 0.33% of the session, which is 60 ms by default.
      ZooKeeper's client also has a fixed sleep of 100 ms, so a brief overlap is to be expected.
