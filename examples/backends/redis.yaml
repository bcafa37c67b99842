name: plain-redis
nodes: [1]
ports: [6379]
announces: false
image: redis:7.4.7
start: exec redis-server --protected-mode no --save '' --appendonly "${APPENDONLY:-yes}" --appendfsync always
