faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    origin: library
    why: >-
      The lock's requests have no timeout, and `renew_loop` in leaderelection.py looks at `renew_deadline` only between
      them. A leader whose request gets no answer is therefore not stopped. [The details](findings/python-kubernetes.md).
bugs:
  - title: A leader whose request gets no answer ignores its renew deadline
    report: none found
    symptom: [cut-off-leader]
    in: { phase: leading }
    budget: 10
    shows: --library kubernetes-python@37.0.3 --nemesis client-cut
    note: Unfixed. See [the finding](findings/python-kubernetes.md).
