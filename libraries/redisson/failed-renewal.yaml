# The holder's replies are held up for long enough to fail one renewal, but not to cost the lock.
workload: election
set: { keys: 1, check: 'off', command-timeout-ms: 200, retry-attempts: 0, ttl-ms: 2000 }
duration: 5ttl
faults:
  - { fault: slow-reply, when: { f: act, value: { role: leader } }, hold: 0.5ttl }
  - { fault: slow-reply, when: { f: act, value: { role: leader } }, hold: 0.5ttl }
