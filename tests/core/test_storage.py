import errno
import os
import zipfile

import numpy as np
import pytest

from rungwatch import storage
from rungwatch.errors import RungwatchError
from rungwatch.storage import atomic_write, read_archive, write_archive

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and permissions")


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "événements 1.csv"
    path.write_text("earlier")
    return path


def write(path, text="new"):
    with atomic_write(path) as scratch:
        scratch.write_text(text)


def test_the_file_changes_only_when_the_block_ends(earlier):
    with atomic_write(earlier) as scratch:
        scratch.write_text("new")
        assert (earlier.read_text(), scratch.suffix) == ("earlier", ".csv")
    assert (earlier.read_text(), list(earlier.parent.iterdir())) == ("new", [earlier])


@pytest.mark.parametrize(
    ("failure", "shown"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left"), RungwatchError)],
)
def test_a_failure_leaves_the_earlier_file_and_no_litter(earlier, failure, shown):
    with pytest.raises(shown), atomic_write(earlier) as scratch:
        scratch.write_text("half")
        raise failure
    assert (earlier.read_text(), list(earlier.parent.iterdir())) == ("earlier", [earlier])


def test_missing_folders_are_made(tmp_path):
    write(tmp_path / "a" / "b" / "c.csv")
    assert (tmp_path / "a" / "b" / "c.csv").read_text() == "new"


def test_a_folder_or_a_path_through_a_file_is_refused(earlier):
    for path in (earlier.parent, earlier / "inside.csv"):
        with pytest.raises(RungwatchError, match="cannot be written"):
            write(path)
    assert earlier.read_text() == "earlier"


@on_posix
def test_a_link_is_written_through(earlier):
    link = earlier.with_name("link.csv")
    link.symlink_to(earlier)
    write(link)
    assert link.is_symlink() and earlier.read_text() == "new"


@on_posix
def test_a_private_file_stays_private(earlier):
    earlier.chmod(0o600)
    write(earlier)
    assert earlier.stat().st_mode & 0o777 == 0o600


def test_an_archive_gives_back_its_header_and_arrays(tmp_path):
    arrays = {
        "weights": np.array([[0.1, np.nan]], np.float32).T,
        "none": np.zeros((0, 3), bool),
        "name": np.array("é"),
    }
    write_archive(tmp_path / "a", "thing", 2, {"label": "échelle"}, arrays)
    header, opened = read_archive(tmp_path / "a", "thing", 3)
    assert header == {"kind": "thing", "format_version": 2, "label": "échelle"}
    for name, array in arrays.items():
        np.testing.assert_array_equal(opened[name], array, strict=True)
        assert opened[name].flags.writeable


def test_an_archive_that_would_need_a_pickle_is_not_written(earlier):
    with pytest.raises(ValueError, match="pickle"):
        write_archive(earlier, "thing", 1, {}, {"objects": np.array([{}])})
    assert earlier.read_text() == "earlier"


def test_an_archive_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    write_archive(tmp_path / "a", "thing", 1, {}, {"zeros": np.zeros(1000)})
    monkeypatch.setattr(storage, "MAX_ARCHIVE_BYTES", 4000)
    with pytest.raises(RungwatchError, match="unpacks to more"):
        read_archive(tmp_path / "a", "thing", 1)


@pytest.mark.parametrize(
    "header", [b"", b"[]", b"{}", b"\xff", b"[" * 100_000, b'{"kind": "thing"}'], ids=len
)
def test_a_header_of_nonsense_is_called_damaged(tmp_path, header):
    with zipfile.ZipFile(tmp_path / "a", "w") as archive:
        archive.writestr("header.json", header)
    with pytest.raises(RungwatchError, match="damaged"):
        read_archive(tmp_path / "a", "thing", 1)
