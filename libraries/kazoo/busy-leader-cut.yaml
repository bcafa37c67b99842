# A leader that also reads through its client loses the network, without a reset, for four session timeouts.
workload: election
set: { other-requests: 'on' }
faults:
  - { fault: client-cut, when: { phase: leading, age: 0.5lease }, hold: 4lease }
