# The reply to the request that creates the Lease arrives only after a rival has taken the Lease over.
workload: election
faults:
  - { fault: slow-reply, when: { phase: campaigning, message: 2 }, hold: 1.3lease, until: takeover }
