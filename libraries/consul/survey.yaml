loss: When the server answers
token: Yes
change: Pass `LockIndex` on
note: >-
  Consul keeps a dead holder's lock for up to twice the TTL, and then for the lock delay.
disclaimer: >
  The comment on Lock says that sessions prefer liveness over safety, and that the lock may be lost at any time. It also says
  that the channel is closed when that happens.
variants:
  fenced: --set fencing=on --set ttl-ms=2000
causes:
  - anomalies: [late-grant]
    origin: design
    why: >-
      `Lock` returns as soon as the reply to its write arrives, however late. Its first poll then closes the channel,
      so the overlap is brief.
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    origin: library
    why: >-
      `Lock` in api/lock.go starts `RenewPeriodic` and throws its result away, so a failed renewal tells nobody. Only
      `monitorLock` closes the channel, when its long poll returns, and that request has no deadline. A holder that
      hears nothing from its server therefore leads on until it does.
bugs:
  - title: A holder that is cut off is not told that it has lost the lock
    report: https://github.com/hashicorp/consul/issues/18271
    symptom: [cut-off-leader]
    in: { phase: leading }
    budget: 10
    shows: --library consul@1.34.5 --nodes 1 --set ttl-ms=2000 --nemesis client-cut
    note: Unfixed. The channel stays open for as long as the cut lasts, and closes once it heals.
