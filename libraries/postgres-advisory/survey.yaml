faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
further-faults: [latency, connection-reset]
variants:
  - flags: --set pgbouncer=session
    about: Behind PgBouncer, which gives each client a server connection of its own.
    faults: [none, client-cut, client-crash]
  - flags: --set pgbouncer=transaction
    about: Behind PgBouncer, which lends a server connection for one transaction at a time.
    faults: [none]
bugs:
  - title: Behind PgBouncer in transaction mode, every client gets the same session lock
    report: https://github.com/golang-migrate/migrate/issues/1001
    symptom: [two-leaders]
    in: { phase: waiting }
    shows: --library postgres-advisory --set pgbouncer=transaction --set pool-size=1 --set keys=1 --nemesis none
    fixed: --library postgres-advisory --set pgbouncer=session --set keys=1 --nemesis none
    note: This is by design, and PgBouncer's list of features says so. The sound side is session mode, not another release.
causes:
  - anomalies: [two-leaders, unnoticed-loss, unfenced-act, no-leader, starved-waiter]
    faults: [none]
    origin: design
    why: >
      A session lock belongs to a server connection, and a connection may take its own lock again. In transaction mode PgBouncer
      lends that connection to other clients, who then get the lock too, while an unlock may go to a connection that does not hold it.
      PgBouncer's list of features says that session locks do not work in this mode.
    remedy: Pool by session, or connect directly.
