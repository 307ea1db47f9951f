"""Runs a command with its output on a pseudo-terminal, and copies what that receives.

usage: on_terminal.py COLUMNS COMMAND...
"""

import contextlib
import fcntl
import os
import struct
import subprocess
import sys
import termios
import tty

ours, theirs = os.openpty()
tty.setraw(theirs)
fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, int(sys.argv[1]), 0, 0))
command = subprocess.Popen(sys.argv[2:], stdout=theirs, stderr=theirs)
os.close(theirs)
with contextlib.suppress(OSError):  # EIO is how a terminal ends
    while received := os.read(ours, 65536):
        os.write(1, received)
sys.exit(command.wait())
