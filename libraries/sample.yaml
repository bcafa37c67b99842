# The three episodes that the survey tries before it makes a library's full run.
workload: election
steps:
  episodes:
    - { phase: leading, faults: 1 }
    - { phase: campaigning, faults: 1 }
    - { phase: leading, faults: 1 }
faults:
  - { fault: client-cut, when: { phase: leading, age: 0.1lease }, hold: 4lease }
  - { fault: slow-reply, when: { phase: campaigning, message: 1 }, hold: 1.3lease, until: takeover }
  - { fault: client-crash, when: { phase: leading, age: 0.1lease }, hold: 0.02lease }
