# An owner restarts just as the shares change, and is back before its heartbeat has run out. It has forgotten the
# records in its name, some of which are no longer in its share.
workload: assignment
clients: 4
faults:
  - { fault: client-shutdown, on: c0, after: 1ttl, hold: 2ttl }
  - { fault: client-crash, on: c3, hold: 0.3ttl }
