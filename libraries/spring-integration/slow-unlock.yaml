# The replies to an unlock are held up until the lock has expired and passed to a rival. A third client must then take the
# freed lock before that rival's next renewal does. That is a race, so there are several waiters and several tries.
workload: election
clients: 4
set: { keys: 1 }
duration: 6ttl
faults:
  - { fault: slow-reply, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 1.5ttl }
  - { fault: slow-reply, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 1.5ttl }
  - { fault: slow-reply, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 1.5ttl }
