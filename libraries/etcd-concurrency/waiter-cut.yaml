# A waiter is cut off until its lease has expired, and the leader resigns only after it is back. The latency keeps the
# leader in place for a moment first, so that every waiter has put its key in the queue.
workload: election
clients: 4
set: { keys: 1 }
faults:
  - { fault: latency, when: { f: wait, value: { role: waiter } }, hold: 1ttl }
  - { fault: client-cut, overlap: true, after: 0.5ttl, when: { f: wait, value: { role: waiter } }, hold: 2ttl }
  - { fault: latency, when: { f: wait, value: { role: waiter } }, hold: 1ttl }
  - { fault: client-cut, overlap: true, after: 0.5ttl, when: { f: wait, value: { role: waiter } }, hold: 2ttl }
