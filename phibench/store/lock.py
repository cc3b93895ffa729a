"""One phibench at a time in an output folder."""

import errno
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from phibench.model.errors import InputError

# How Lustre, NFS without its lock daemon, and some FUSE mounts say that they have no flock.
_NO_FLOCK = {errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP}


def acquired_lock(store: Path) -> BaseFileLock:
    """The kernel's lock, which ends with its process; where there is none, a marker file."""
    in_use = f"{store.parent} is in use by another phibench. Wait for it, or give another --out."
    # filelock's own fallback would take the file that flock leaves behind for a marker.
    lock: BaseFileLock = FileLock(store / "phibench.lock", timeout=0, fallback_to_soft=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(in_use) from None
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        lock = SoftFileLock(store / "phibench.marker")
        try:
            lock.acquire(timeout=0.2)  # one attempt only clears the marker of a dead process
        except Timeout:
            raise InputError(f"{in_use} If none is running, delete {lock.lock_file}.") from None
    return lock
