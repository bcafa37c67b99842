# A leader loses the network, without a reset, until well after its lease has run out.
workload: election
faults:
  - { fault: client-cut, when: { phase: leading, message: 2 }, hold: 2lease }
