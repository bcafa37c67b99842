faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
