faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
further-faults: [latency, connection-reset]
bugs:
  - title: The asyncio lock forgets its token before it releases, so a cancelled release cannot be repeated
    report: https://github.com/redis/redis-py/issues/3847
    symptom: [no-leader, starved-waiter]
    shows: --library redis-py@7.1.1 --set cancel-release=on --nemesis none
    fixed: --library redis-py@7.2.0 --set cancel-release=on --nemesis none
    note: The workload never cancels a resign, so with this option the adapter does.
causes:
  - anomalies: [unfenced-act]
    faults: [slow-reply]
    origin: design
    why: >-
      `reacquire` in redis/lock.py answers true however late the reply comes, and the lock gives no fencing token. A yes that
      took longer than the TTL is acted on after the lock has passed on.
