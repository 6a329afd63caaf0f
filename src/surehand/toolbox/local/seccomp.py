"""The system calls that a sandbox refuses, as the classic BPF program that bubblewrap installs.

Namespaces leave gaps that this closes. No resource limit on processes binds root, the kernel's keyrings and some socket
families ignore namespaces, and shared memory counts against no limit once it is unmapped.
"""

import errno
import struct

# The kernel's tag for the architecture, and the column of its numbers below.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_CALLS = {
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "io_uring_setup": (425, 425),
    "socket": (41, 198),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "memfd_create": (319, 279),
    "fork": (57, None),
    "vfork": (58, None),
    "clone": (56, 220),
    "clone3": (435, 435),
}
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16  # offsets in struct seccomp_data
_ALLOW, _FAIL, _X32, _CLONE_THREAD = 0x7FFF0000, 0x00050000, 0x40000000, 0x10000


def program(machine: str, *, processes: bool, network: bool) -> bytes:
    tag, column = MACHINES[machine]
    refuse, unknown = (_RETURN, 0, 0, _FAIL | errno.EPERM), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)
    refused = dict.fromkeys(["add_key", "request_key", "keyctl", "io_uring_setup"], refuse)
    if not network:
        refused["socket"] = refuse
    if not processes:  # clone3 hides its flags behind a pointer; told that there is none, the C library uses clone
        refused |= dict.fromkeys(["shmget", "msgget", "memfd_create", "fork", "vfork"], refuse) | {"clone3": unknown}
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, tag), refuse]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32), refuse]
    for name, verdict in refused.items():
        if (number := _CALLS[name][column]) is not None:
            steps += [(_IF_EQUAL, 0, 1, number), verdict]
    if not processes:
        steps += [(_IF_EQUAL, 0, 3, _CALLS["clone"][column] or 0), (_LOAD, 0, 0, _FIRST_ARGUMENT)]
        steps += [(_IF_ANY_BIT, 1, 0, _CLONE_THREAD), refuse]
    return b"".join(struct.pack("=HBBI", *step) for step in [*steps, (_RETURN, 0, 0, _ALLOW)])
