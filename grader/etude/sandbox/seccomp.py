"""The system calls that a child may make. Any other fails with EPERM.

Landlock decides which files can be opened, made and removed. This list closes what Landlock leaves
open on one kernel or another: sockets, processes, signals, links, file metadata and truncation.
"""

import errno
import os
import signal
import stat
import tempfile
from contextlib import suppress
from functools import cache

from .wire import OWN_PID

_ALWAYS = """
    read readv pread64 write writev lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir
    brk mmap munmap mremap mprotect madvise
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    poll ppoll select pselect6 pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom
    exit exit_group
    pwrite64 ftruncate unlink unlinkat rmdir rename renameat renameat2
"""
_CLONE_THREAD = 0x10000
_CLONE_NAMESPACES = 0x7E020000


@cache
def compile_filter() -> bytes:
    """The filter as BPF for this processor, with `OWN_PID` where the child's own id belongs."""
    import fcntl
    import termios

    import pyseccomp
    from pyseccomp import EQ, LT, MASKED_EQ, Arg

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    with suppress(OSError):  # gVisor has only the default, which kills the thread
        rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    # A tree, not a list: for each child, the kernel runs the filter on every call number.
    with suppress(OSError):  # an old libseccomp has only the list
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)

    def add(name: str, *conditions: object, action: int = pyseccomp.ALLOW) -> None:
        # ARM lacks the older calls, and an old libseccomp does not know the newer ones.
        number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
        if number >= 0:
            rules.add_rule(action, number, *conditions)

    for name in _ALWAYS.split():
        add(name)

    # Before Linux 6.2, Landlock lets O_TRUNC empty a file that is opened for reading.
    for name, flags in (("open", 1), ("openat", 2)):
        add(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))

    # The grader must be able to look into every folder, to measure and to remove it.
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):
        add(name, Arg(mode, MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))

    # No file outlives the child or is shared with another, so these succeed without any effect.
    for name in ("fsync", "fdatasync", "msync", "flock", "umask"):
        add(name, action=pyseccomp.ERRNO(0))
    for lock in (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW):
        add("fcntl", Arg(1, EQ, lock), action=pyseccomp.ERRNO(0))
    for name in ("listxattr", "llistxattr", "flistxattr"):  # `shutil.copy2` asks
        add(name, action=pyseccomp.ERRNO(errno.ENOTSUP))

    # Threads, but no processes. A filter cannot read clone3's flags; libc falls back on ENOSYS.
    add("clone", Arg(0, MASKED_EQ, _CLONE_THREAD | _CLONE_NAMESPACES, _CLONE_THREAD))
    add("clone3", action=pyseccomp.ERRNO(errno.ENOSYS))

    # Signals go only to the child itself. Without SIGKILL, a death by it is not the student's act.
    for name, number in (("kill", 1), ("tgkill", 2)):
        add(name, Arg(0, EQ, OWN_PID), Arg(number, LT, signal.SIGKILL))
        for allowed in (signal.SIGUSR1, signal.SIGSEGV, signal.SIGALRM, signal.SIGTERM):
            add(name, Arg(0, EQ, OWN_PID), Arg(number, EQ, allowed))

    add("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # reading its own limits
    for command in ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"):
        add("fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        add("ioctl", Arg(1, EQ, request))

    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
