faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
bugs:
  - title: A latch never rejoins if its parent node has gone
    report: CURATOR-724
    symptom: [no-leader]
    shows: --library curator@5.7.1 --scenario libraries/curator/lost-parent.yaml
    fixed: --library curator@5.8.0 --scenario libraries/curator/lost-parent.yaml
  - title: A latch leads on a dead session's node
    report: CURATOR-696
    symptom: [after-failover]
    shows: --library curator@5.6.0 --scenario libraries/curator/revived-session.yaml
    fixed: --library curator@5.7.0 --scenario libraries/curator/revived-session.yaml
