loss: It does not, until it next uses the session
token: No
change: Do the work on the lock's own session
note: >-
  A holder sends nothing while it works, so the sample's cut finds nothing to hold back.
  Fencepost's cut keeps TCP alive, so the server keeps a cut-off holder's lock for the whole cut. With default
  keepalives, it keeps that of a dead host for over two hours.
variants:
  checking: --set check=on
  PgBouncer, by session: --set pgbouncer=session
  PgBouncer, by transaction: --set pgbouncer=transaction
causes:
  - anomalies: [two-leaders, unnoticed-loss, unfenced-act, no-leader, starved-waiter]
    faults: [none]
    origin: design
    why: >
      A session lock belongs to a server connection, and a connection may take its own lock again. In transaction mode PgBouncer
      lends that connection to other clients, who then get the lock too, while an unlock may go to a connection that does not hold it.
      PgBouncer's list of features says that session locks do not work in this mode.
    remedy: Pool by session, or connect directly.
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    origin: design
    why: >-
      PostgreSQL frees the lock as soon as the session ends, and the holder hears of that only when it next uses the
      session.
bugs:
  - title: Behind PgBouncer in transaction mode, every client gets the same session lock
    report: https://github.com/golang-migrate/migrate/issues/1001
    symptom: [two-leaders]
    in: { phase: waiting }
    shows: --library postgres-advisory --set pgbouncer=transaction --set pool-size=1 --set keys=1 --set check=on --nemesis none
    fixed: --library postgres-advisory --set pgbouncer=session --set keys=1 --set check=on --nemesis none
    note: This is by design, and PgBouncer's list of features says so. The sound side is session mode, not another release.
