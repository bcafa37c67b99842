# n1 falls behind, and the leader, usually n3, dies. n2 takes over, and dies as n3 returns. Some releases then elect n1
# before it has caught up, and lose the writes that it missed. See docs/results/stores.md.
workload: cas
faults:
  - { fault: partition, on: n1, after: 1s, hold: 1s }
  - { fault: kill, on: n3, overlap: true, after: 800ms, hold: 6s }
  - { fault: kill, on: n2, after: 0ms, hold: 4s }
