loss: By a timer
token: No
change: Lower `session-percent`
note: >-
  Its listener is called when the session counts as lost. ZooKeeper's client suspends after two thirds of the session,
  and Curator then waits for `session-percent` of it, by default 33. That leaves a margin of 0.33%, or 60 ms by
  default, so a plain cut can give a brief overlap too. Our server's tick is 200 ms, a tenth of the default. ZooKeeper
  rounds an expiry up to the next tick, so that is rarer on a default server. A lower `session-percent` also
  leaves less time for the reconnection that the bug below needs. By the source, it does not rule that bug out.
variants:
  earlier notice: --set session-percent=10
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    origin: library
    why: >-
      After a reconnection, `handleReconnected` reads the lock's node on the thread that also declares a session lost.
      If the network fails again during that read, the listener is called late. [The
      details](findings/java-artemis.md).
