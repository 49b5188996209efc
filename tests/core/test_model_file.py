import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from rungwatch.detection.detector import Detector
from rungwatch.detection.model_file import FORMAT_VERSION, KIND, load_model, save_model
from rungwatch.errors import RungwatchError
from rungwatch.storage import read_archive, write_archive
from rungwatch.version import __version__


@pytest.fixture
def path(model, tmp_path):
    save_model(model, tmp_path / "modèle 1.rwm")
    return tmp_path / "modèle 1.rwm"


def test_a_model_opens_whole(model, path, worker, tmp_path):
    opened = load_model(path)
    assert Detector(opened).push(worker).closed == Detector(model).push(worker).closed != []
    assert opened.provenance.subjects and opened.provenance.fingerprints
    assert opened.provenance.rungwatch_version == __version__
    save_model(opened, tmp_path / "again.rwm")
    assert (tmp_path / "again.rwm").read_bytes() == path.read_bytes()


def test_a_cut_off_file_is_called_damaged(path):
    whole = path.read_bytes()
    for size in (0, 3, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(RungwatchError, match=r"modèle 1\.rwm: .* damaged"):
            load_model(path)


def test_a_flipped_bit_is_noticed_or_harmless(classic_model, tmp_path):
    path = tmp_path / "model.rwm"
    save_model(classic_model, path)
    whole, rng, noticed = path.read_bytes(), np.random.default_rng(0), 0
    with zipfile.ZipFile(path) as archive:
        starts = [archive.start_dir, *(member.header_offset for member in archive.infolist())]
    for place in rng.choice(starts, 400) + rng.integers(0, 150, 400):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.integers(8)
        path.write_bytes(flipped)
        try:
            save_model(load_model(path), path)
        except RungwatchError as error:
            assert "damaged" in str(error) or "1 GiB" in str(error)
            noticed += 1
        else:
            assert path.read_bytes() == whole
    assert noticed > 100


def test_a_newer_format_says_to_upgrade(tmp_path):
    write_archive(tmp_path / "new.rwm", KIND, FORMAT_VERSION + 1, {}, {})
    with pytest.raises(RungwatchError, match=r"newer Rungwatch.*Upgrade"):
        load_model(tmp_path / "new.rwm")


def test_another_kind_of_model_is_named(tmp_path):
    write_archive(tmp_path / "other.rwm", "model of tides", 1, {}, {})
    with pytest.raises(RungwatchError, match="is a model of tides"):
        load_model(tmp_path / "other.rwm")


@pytest.mark.parametrize("name", ["absent.rwm", "."])
def test_a_path_with_no_file_is_explained(tmp_path, name):
    with pytest.raises(RungwatchError, match="cannot be read"):
        load_model(tmp_path / name)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_is_never_run(path, tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([Trap(tmp_path / "sprung")]), allow_pickle=True)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("extra.npy", pickled.getvalue())
    with pytest.raises(RungwatchError, match="damaged"):
        load_model(path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("model", {"method": "magic"}),
        ("model", {"templates": []}),
        ("model", {"joints": ["head"]}),
        ("model", {"provenance": None}),
        ("template", {"thresholds": {}}),
        ("template", {"thresholds": {"3": 1.0}}),
        ("template", {"thresholds": {"2": 1.0, "3": 0.0}}),
        ("template", {"thresholds": {"2": 1.0, "3": np.nan}}),
        ("template", {"thresholds": {"2": 1.0, "3": 1.0, "4": 1.0}}),
    ],
    ids=json.dumps,
)
def test_a_header_that_makes_no_sense_is_refused(path, part, change):
    header, arrays = read_archive(path, KIND, FORMAT_VERSION)
    (header if part == "model" else header["templates"][-1]).update(change)
    write_archive(path, KIND, FORMAT_VERSION, header, arrays)
    with pytest.raises(RungwatchError, match="damaged"):
        load_model(path)


def test_arrays_that_do_not_fit_never_reach_a_kernel(path):
    header, arrays = read_archive(path, KIND, FORMAT_VERSION)
    for name in [name for name in arrays if not set(name.split("_")[0]) & set("123456789")]:
        others = {other: array for other, array in arrays.items() if other != name}
        for wrong in ({}, {name: arrays[name][:0]}, {name: arrays[name][..., None]}):
            write_archive(path, KIND, FORMAT_VERSION, header, others | wrong)
            with pytest.raises(RungwatchError, match="damaged"):
                load_model(path)
