description: Lock with auto_renewal, and get_owner_id() before each step
language: python
version: 4.0.1
toolchain: { oldest: '3.8' }
dependencies: { python-redis-lock: $VERSION, redis: 5.2.1 }
run: { backend: redis, nodes: 1 }
logs-in: true
most-nodes: 1
only: { lock: primary }
options:
  expire:
    default: 'on'
    values: ['on', 'off']
    description: whether the lock expires and renews itself, or stays until it is released
