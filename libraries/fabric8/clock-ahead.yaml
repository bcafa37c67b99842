# A waiter's wall clock jumps ahead while the leader renews as usual.
workload: election
faults:
  - { fault: clock-jump, client-clock: ahead, when: { phase: waiting }, hold: 1lease }
