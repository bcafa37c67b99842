# Each server is cut off briefly and often. A follower goes on answering reads meanwhile, from a copy that falls behind.
workload: cas
clients: 24
set: { keys: 1, think: 50 }
faults:
  - { fault: partition, on: n1, after: 700ms, hold: 300ms }
  - { fault: partition, on: n2, after: 700ms, hold: 300ms }
  - { fault: partition, on: n3, after: 700ms, hold: 300ms }
  - { fault: partition, on: n1, after: 700ms, hold: 300ms }
  - { fault: partition, on: n2, after: 700ms, hold: 300ms }
  - { fault: partition, on: n3, after: 700ms, hold: 300ms }
  - { fault: partition, on: n1, after: 700ms, hold: 300ms }
  - { fault: partition, on: n2, after: 700ms, hold: 300ms }
  - { fault: partition, on: n3, after: 700ms, hold: 300ms }
