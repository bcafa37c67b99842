# fencepost run --backend redis --scenario examples/backends/redis-wait-data-loss.yaml
#
# The primary comes back empty before the sentinels have missed it. Its replicas then copy it, and so drop every write
# that they had confirmed to WAIT. The counter behind the fencing tokens starts again.
workload: ownership
set: { wait: 2 }
duration: 10s
faults:
  - { fault: data-loss, data: empty, on: n1, after: 4s, hold: 1s }
