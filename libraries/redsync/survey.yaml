faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
disclaimer: >
  The README says that the algorithm is a proposal that has not been formally analyzed.
