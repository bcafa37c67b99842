faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
causes:
  - anomalies: [cut-off-leader, unfenced-act]
    origin: library
    why: >-
      The lock's requests have no timeout, and `renew_loop` in leaderelection.py looks at `renew_deadline` only between
      them. A leader whose request gets no answer is therefore not stopped. [The details](findings/python-kubernetes.md).
