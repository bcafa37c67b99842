"""`serve SOCKET PROGRAM` runs PROGRAM on the input and output of whoever runs `use SOCKET`."""
import os
import socket
import sys

mode, path, *program = sys.argv[1:]
end = socket.socket(socket.AF_UNIX)
if mode == "use":
    end.connect(path)
    socket.send_fds(end, [b"."], [0, 1])
    end.recv(1)
else:
    end.bind(path)
    end.listen()
    print("listening", flush=True)
    user, _ = end.accept()
    user.set_inheritable(True)
    for number, descriptor in enumerate(socket.recv_fds(user, 1, 2)[1]):
        os.dup2(descriptor, number)
    os.execv(sys.executable, [sys.executable, *program])
