faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    faults: [client-cut]
    origin: library
    why: >
      CuratorDistributedLockManager.stateChanged calls the lock's listener when the connection is LOST, and not when it is SUSPENDED.
      ZooKeeper's client suspends after two thirds of the session, and Curator then waits for session-percent of it, by default 33.
      That leaves 1% of the session as a margin, so any delay makes the holder late. With a session of 2 s, the overlaps lasted
      up to 0.1 s, and up to 0.8 s on a busy machine. The default session of 18 s was not run.
