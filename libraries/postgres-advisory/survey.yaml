loss: At its next query
token: No
change: Work on the lock's session
note: >-
  A holder sends nothing while it works, so a cut finds nothing to hold back, and the server keeps the lock meanwhile.
  With default keepalives, it keeps that of a dead host for over two hours.
variants:
  checking: --set check=on
causes:
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    origin: design
    why: >-
      PostgreSQL frees the lock as soon as the session ends, as after a reset connection or a restart. The holder
      hears of that only when it next uses the session, so do the protected work on that session.
bugs:
  - title: Behind PgBouncer in transaction mode, every client gets the same session lock
    report: https://github.com/golang-migrate/migrate/issues/1001
    symptom: [two-leaders]
    in: { phase: waiting }
    shows: --library postgres-advisory --set pgbouncer=transaction --set pool-size=1 --set keys=1 --set check=on --nemesis none
    fixed: --library postgres-advisory --set pgbouncer=session --set keys=1 --set check=on --nemesis none
    note: This is by design, and PgBouncer's list of features says so. The sound side is session mode, not another release.
