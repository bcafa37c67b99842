# The reply to the transaction that creates a campaign's key is lost, and its retry is held until a rival has written.
workload: election
faults:
  - { fault: lost-reply, when: { phase: campaigning, message: 2 }, hold: 0.1lease }
  - { fault: client-cut, on: [c0], overlap: true, after: 50ms, hold: 0.2lease }
