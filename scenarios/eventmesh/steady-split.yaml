# Four instances share the partitions, and nothing goes wrong.
workload: assignment
clients: 4
duration: 4ttl
faults: []
