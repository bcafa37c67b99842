# A holder loses the network, without a reset, as it sends its first refresh.
workload: election
faults:
  - { fault: client-cut, when: { phase: leading, message: 1 }, hold: 2lease }
