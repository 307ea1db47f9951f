"""serve.py SERVER...: starts it, prints its answers on ./socket, and ends it with SIGQUIT."""
import os
import signal
import socket
import subprocess
import sys
import time


def ask():
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(60)
        while client.connect_ex("socket") != 0:
            assert server.poll() is None, "the server has ended"
            time.sleep(0.01)
        client.sendall(b"GET / HTTP/1.0\r\n\r\n")
        return client.makefile().read().splitlines()[-1]


server = subprocess.Popen(sys.argv[1:])
try:
    print(*{ask() for _ in range(50)})
finally:
    server.send_signal(signal.SIGQUIT)
print("server:", server.wait())
assert not os.path.exists("socket")
