"""Run a command on what seems to be a kernel without Landlock."""

import errno
import os
import sys

import pyseccomp

if __name__ == "__main__":
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in (444, 445, 446):
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
    rules.load()
    os.execvp(sys.argv[1], sys.argv[1:])
