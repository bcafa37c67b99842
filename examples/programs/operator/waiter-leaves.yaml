# A copy that waits for the lease gets SIGTERM, as in every rollout.
workload: election
faults: []
steps: { episodes: [{ phase: waiting, cancel: 0 }] }
