# A late reply makes the holder connect again, and it loses the network as it checks its lock on the new connection.
workload: election
faults:
  - { fault: slow-reply, when: { phase: leading, message: 1 }, hold: 0.48ttl }
  - { fault: client-cut, when: { message: 1 }, hold: 1.3lease, until: takeover }
