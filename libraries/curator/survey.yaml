faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
bugs:
  - title: A latch never rejoins if its parent node has gone
    report: CURATOR-724
    symptom: [no-leader]
    shows: --library curator@5.7.1 --scenario libraries/curator/lost-parent.yaml
    fixed: --library curator@5.8.0 --scenario libraries/curator/lost-parent.yaml
not-reproduced:
  - title: A latch leads on a dead session's node
    report: CURATOR-696
    why: >
      Two runs of 5.6.0 passed, in which the server was down for longer than a session and clients kept their latches. A client must
      reconnect within one session timeout of the restart, and on a busy machine it may not have.
