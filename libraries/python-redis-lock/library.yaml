description: Lock with auto_renewal
language: python
version: 4.0.1
toolchain: { oldest: '3.8' }
dependencies: { python-redis-lock: $VERSION, redis: 5.2.1 }
run: { backend: redis, nodes: 1 }
ttl: { ms: 60000, from: the README's example with auto_renewal }
logs-in: true
most-nodes: 1
sentinel: true
only: { lock: primary }
options:
  expire:
    default: 'on'
    values: ['on', 'off']
    description: whether the lock expires and renews itself, or stays until it is released
  check:
    default: 'off'
    values: ['on', 'off']
    description: whether the holder asks get_owner_id() before each step of its work
