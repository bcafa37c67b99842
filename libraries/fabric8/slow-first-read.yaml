# A former leader campaigns again under the same name. The reply to its first read is held up until a rival leads.
workload: election
clients: 2
set: { keys: 1, identity: stable }
duration: 6ttl
faults:
  - { fault: slow-reply, after: 1ttl, when: { type: invoke, f: campaign }, hold: 1.7ttl }
