accept:
  - { workload: cas, fault: partition, guarantee: linearizable, anomaly: stale-read, reason: We ask for such reads. }
