"""Starts a thread and two children, then ends as its argument says."""
import os
import signal
import subprocess
import sys
import threading
import warnings

# From 3.12 on, fork warns of any other thread, and so of ours.
warnings.filterwarnings("ignore", "This process .* is multi-threaded")
print(signal.getsignal(signal.SIGTERM), os.listdir("/proc/self/fd"), flush=True)
thread = threading.Thread(target=subprocess.run, args=(["echo", "child"],))
thread.start()
thread.join()
if os.fork() == 0:
    os.closerange(3, 65536)
    os._exit(0)
os.wait()
if sys.argv[1] == "term":
    os.kill(os.getpid(), signal.SIGTERM)
sys.exit(3)
