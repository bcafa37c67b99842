# c0 releases the lock while c1's refusal is still on its way, and then nobody else wants that key.
workload: election
clients: 2
set: { ttl-ms: 300 }
faults:
  # The workload moves the other clients to a new key at every second pause of a leader. This is the first.
  - { fault: client-pause, after: 1s, when: { f: leads, value: { role: leader } }, within: 10s, hold: 10ms }
  # c1 has just begun to campaign. Each of its replies now takes 600 ms, and the second one is the refusal.
  - fault: slow-reply
    after: 1s
    when: { f: wait, value: { client: c1, role: waiter, queued: false } }
    within: 10s
    hold: 1300ms
  # c0 resigns about 800 ms after this begins.
  - { fault: client-pause, on: c0, overlap: true, after: 0ms, hold: 400ms }
