"""A command line of plain words."""

import shlex


class parse:
    def __init__(self, line):
        self.executable, *self.arguments = shlex.split(line)

    def wrap(self, executable, arguments):
        self.arguments = [*arguments, self.executable, *self.arguments]
        self.executable = executable

    def toCommandline(self):
        return shlex.join([self.executable, *self.arguments])
