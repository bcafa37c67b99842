# With no fault, the lock passes from one data centre to the other several times. Whichever broker checks next takes it.
workload: election
clients: 2
set: { keys: 1, startup-ms: 120000 }
faults: []
steps: { episodes: [{ phase: taking-over }, { phase: taking-over }, { phase: taking-over }] }
