# An owner crashes as its claim succeeds, and is back before its heartbeat has run out.
workload: assignment
clients: 4
faults:
  - fault: client-crash
    when: { f: cas, key: /em/assignments/* }
    hold: 0.3ttl
  - { fault: client-crash, on: c1, after: 3ttl, hold: 0.3ttl }
