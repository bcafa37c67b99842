# An owner freezes in the middle of its work, and wakes after the others have taken its partitions.
workload: assignment
clients: 4
faults:
  - fault: client-pause
    after: 3ttl
    when: { f: deliver, value: { node: c0 } }
    hold: 3ttl
