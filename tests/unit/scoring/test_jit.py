import errno
import os

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from mrp_suite.scoring.matcher.jit import compile_entry_point


def add_one(value):
    return value + 1


def test_full_disk_error_names_the_numba_cache(tmp_path, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compile_entry_point(add_one)(1) == 2
    monkeypatch.setattr(IndexDataCacheFile, "save", raise_disk_full)
    with pytest.raises(OSError, match="No space left on device") as raised:
        compile_entry_point(add_one)(1.5)
    assert raised.value.filename.startswith(str(tmp_path))
