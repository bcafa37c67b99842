# One episode: a waiter's request wins the lock, and the reply arrives only after that lease has passed on.
workload: election
faults:
  - { fault: slow-reply, when: { phase: taking-over, message: 1 }, hold: 1.3lease, until: takeover }
