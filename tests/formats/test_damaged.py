"""Whatever is in a file, reading it ends in a result or a clear error, soon and in little memory."""

import gzip
import io
import os
import random
import re
import subprocess
import sys
import zipfile

import format_writers as write
import pytest

from rungwatch import (
    Event,
    ReadOptions,
    RungwatchError,
    read_events,
    read_labels,
    read_recording,
    write_events,
)
from rungwatch.capture.files.summary import summarise

ROUNDS = int(os.environ.get("RUNGWATCH_FUZZ_ROUNDS", 30))
OPTIONS = ReadOptions(fps=30, frame_size=write.FRAME_SIZE)
WRITERS = [(writer, "body_3d") for writer in write.SPATIAL] + [
    (writer, "body_2d") for writer in write.FLAT[1:]
]
SPLINTERS = [
    *(b"", b"0", b"-1", b"1e308", b"-1e39", b"1e-320", b"9" * 30, b"nan", b"inf", b"null", b"true", b"1:30"),
    *(
        b'"',
        b'""',
        b"[]",
        b"{}",
        b"[[]]",
        b"{",
        b"}",
        b"<",
        b",",
        b";",
        b"\n",
        b"\t",
        b" ",
        b"#",
        b"\\",
        b"/",
    ),
    *(
        b"\0",
        b"\xff",
        "\u00b2".encode(),
        "\u0663".encode(),
        b'"\\ud800"',
        b"2026-01-01 00:00:00",
        b"^.*$",
        b"*",
    ),
]


def damaged(content, seed):
    chance = random.Random(seed)
    for _ in range(chance.choice([1, 1, 2, 5])):
        words = [word.span() for word in re.finditer(rb"[\w.+-]+", content[: chance.choice([600, 10**6])])]
        start, end = chance.choice(words or [(0, 0)])
        splinter, anywhere = chance.choice(SPLINTERS), chance.randrange(len(content) + 1)
        content = chance.choice(
            [
                *[content[:start] + splinter + content[end:]] * 4,
                content.replace(content[start:end], splinter),
                content[:anywhere],
                content[:start] + content[anywhere:],
                content[:anywhere] + chance.randbytes(1) + content[anywhere + 1 :],
            ]
        )[: 10**5]
    return content


def fuzz(path, read):
    """Read many damaged copies of a file, and return how many were refused."""
    sound, refused = path.read_bytes(), 0
    for seed in range(ROUNDS):
        path.write_bytes(damaged(sound, f"{path.name} {seed}"))
        try:
            read()
        except RungwatchError as error:
            assert str(path.parent) in str(error)
            refused += 1
    return refused


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("writer", "fixture"), WRITERS, ids=[writer.__name__ for writer, _ in WRITERS])
def test_a_damaged_recording(writer, fixture, request, tmp_path):
    path = writer(request.getfixturevalue(fixture)[:6], tmp_path)
    file = min(path.iterdir()) if path.is_dir() else path
    assert fuzz(file, lambda: summarise([read_recording(path, OPTIONS)]))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("number", range(7))
def test_damaged_labels(number, tmp_path):
    path = write.labels_by_tool(tmp_path)[number]
    assert fuzz(path, lambda: read_labels(path, OPTIONS))


@pytest.mark.parametrize("name", ["events.csv", "events.json"])
def test_damaged_events(name, tmp_path):
    write_events([Event("a.csv", "1", "reach_side", 1, 2, 0.7, True)] * 2, tmp_path / name)
    assert fuzz(tmp_path / name, lambda: read_events(tmp_path / name))


@pytest.mark.parametrize("read", [read_recording, read_labels])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (gzip.compress(os.urandom(999))[:500], "cut off"),
        (b"\x93NUMPY\x01\x00v\x00{'descr'", "binary file|not a labels file"),
        (b"PAR1 and no more", "not a readable Parquet file"),
        (b"Dear all,\nthe files are attached.\n", "is not a"),
    ],
    ids=["absent", "empty", "blank", "cut gzip", "binary", "cut Parquet", "prose"],
)
def test_what_is_no_input_at_all(read, content, message, tmp_path):
    if content is not None:
        (tmp_path / "file.csv").write_bytes(content)
    with pytest.raises(RungwatchError, match=message):
        read(tmp_path / "file.csv")


def _far_cell_workbook(body, folder):
    saved, result = zipfile.ZipFile(write.workbook(body, folder)), io.BytesIO()
    with saved, zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as changed:
        for name in saved.namelist():
            far = b" " * 2**22 + b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
            changed.writestr(name, saved.read(name).replace(b"</sheetData>", far))
    return result.getvalue()


def _oversized(body, folder):
    header = write.table_frame(body).head(2).write_csv().encode()
    entities = b"".join(b'<!ENTITY e%d "%s">' % (at + 1, b"&e%d;" % at * 10) for at in range(12))
    return {
        "deep.json": b'[{"image_id":1,"extra":' + b"[" * 10**6,
        "deep_keypoints.json": b'{"people":[{"pose_keypoints_2d":' + b"[" * 10**6 + b"]" * 10**6 + b"}]}",
        "deep.bvh": b"HIERARCHY\n" + b"ROOT a {\n" * 10**5 + b"MOTION\nFrames: 1\nFrame Time: 1\n",
        "claims.skeleton": b"999999999999\n999999999\n",
        "wide.csv": b"a_x,a_y," * 10**5 + b"\n1\n",
        "one_line.csv": b"1," * 10**7,
        "bomb.csv.gz": gzip.compress(header) + gzip.compress(b"\n" * 2**24) * 200,
        "bomb.json.gz": gzip.compress(b'[{"image_id":1,') + gzip.compress(b" " * 2**24) * 200,
        "far_cell.xlsx": _far_cell_workbook(body, folder),
        "labels_deep.json": b'[{"annotations":' + b"[" * 10**6,
        "labels_deep.eaf": b"<ANNOTATION_DOCUMENT>" + b"<a>" * 10**7,
        "labels_entities.eaf": b'<!DOCTYPE a [<!ENTITY e0 "x">' + entities + b"]><a>&e12;</a>",
        "labels_many.csv.gz": gzip.compress(b"recording,label\n" + b"a.csv,b\n" * 2 * 10**6),
    }


_READ_ALL = """
import pathlib, resource, sys, rungwatch
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    read = rungwatch.read_labels if path.name.startswith("labels") else rungwatch.read_recording
    try:
        read(path, rungwatch.ReadOptions(fps=30))
    except rungwatch.RungwatchError:
        status = pathlib.Path("/proc/self/status").read_text()
        print(path.name, status.split("VmHWM:")[1].split()[0], flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps and measures memory as Linux does")
def test_oversized_and_deeply_nested_files_are_refused_under_a_memory_cap(body, tmp_path):
    files, folder = _oversized(body, tmp_path), tmp_path / "oversized"
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    with (folder / "huge.json").open("wb") as file:
        file.write(b'[{"image_id":1,' + b" " * 2**17)
        file.truncate(2**31)
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}  # Each thread reserves memory.
    done = subprocess.run(
        [sys.executable, "-c", _READ_ALL, folder],
        timeout=300,
        capture_output=True,
        text=True,
        env=os.environ | threads,
    )
    kilobytes = dict(line.split() for line in done.stdout.splitlines())
    assert set(kilobytes) == {*files, "huge.json"}, done.stderr
    assert max(map(int, kilobytes.values())) < 500_000, kilobytes
