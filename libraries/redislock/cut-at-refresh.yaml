# A holder loses the network, without a reset, as it sends its third refresh.
workload: election
faults:
  - { fault: client-cut, when: { phase: leading, message: 3 }, hold: 4lease }
