loss: When a renewal returns
token: No
change: Stop work by your own timer
note: >-
  The example's renew deadline and retry period, 15 and 5 s, add up to more than its lease of 17 s.
causes:
  - anomalies: [late-grant, two-leaders]
    origin: library
    why: >-
      A leader that reads another's name in the Lease takes that for a failed renewal, and leads on for all of
      `renew_deadline`. [The
      details](findings/python-kubernetes.md#a-second-bug-a-leader-that-has-seen-its-successor-leads-on).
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
    shows: --library kubernetes-python@37.0.3 --set ttl-ms=3000 --set renew-deadline-ms=2000 --nemesis client-cut
    note: Unfixed. See [the finding](findings/python-kubernetes.md).
