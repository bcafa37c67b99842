# The holder is frozen until its lock has expired, and locks again without unlocking. The run goes on until the pause
# is too long ago to excuse a lost lock.
workload: election
clients: 2
set: { keys: 1, resign-after-loss: 'off', ttl-ms: 1000 }
duration: 20ttl
faults:
  - { fault: client-pause, when: { f: leads, value: { role: leader } }, hold: 1.5ttl }
