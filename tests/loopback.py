"""Runs a command in a network namespace of its own, in which there is nothing but loopback.

Every process in it ends when the command does.
"""

import fcntl
import os
import socket
import struct
import sys

ISOLATED = ["unshare", "-rnpf", "--kill-child", "--mount-proc", sys.executable, __file__]
SET_FLAGS, UP = 0x8914, 1

if __name__ == "__main__":
    assert not {name for _, name in socket.if_nameindex()} - {"lo"}
    fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH14x", b"lo", UP))
    # As the namespace's first process, this one must outlive the command and reap its orphans.
    child = os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
    while (ended := os.wait())[0] != child:
        pass
    sys.exit(os.waitstatus_to_exitcode(ended[1]))
