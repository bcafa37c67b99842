# The leader loses its way to etcd once its replicas have caught up.
workload: election
set: { keys: 1 }
faults:
  - { fault: client-cut, when: { phase: leading, age: 1lease }, hold: 1.3lease, until: takeover }
