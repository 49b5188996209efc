import numpy as np
import pytest

from rungwatch.capture.simulator import Camera, simulate
from rungwatch.skeleton.body import ANKLES, BODY_JOINTS, HIPS, KNEES, WRISTS
from rungwatch.skeleton.cleaning import FRAME_RATE, MAX_GAP, MAX_SPIKE, Cleaner, stretches
from rungwatch.skeleton.recording import Recording

STEADY = np.arange(121) / 30


@pytest.fixture(scope="module")
def glide():
    """A standing body that moves at 1 m/s, so that its place at any time is known."""
    pose = simulate(1, ["rest"], Camera(clean=True)).recording.seen()[0]
    return lambda time: pose + np.multiply.outer(time, [1, 0, 0])[:, None]


def cleaned(time, positions):
    return stretches(Recording(time, positions, BODY_JOINTS))


def spans(parts):
    return np.array([(frames.time[0], frames.time[-1]) for frames in parts])


@pytest.mark.parametrize("fps", [5, 15, 29.97, 240])
@pytest.mark.parametrize("start", [-3, 1_700_000_000.123])
def test_irregular_rows_are_resampled_on_their_time_stamps(glide, fps, start):
    time = np.cumsum(np.random.default_rng(0).uniform(0.5, 1.5, int(4 * fps))) / fps
    (frames,) = cleaned(start + time, glide(time))
    np.testing.assert_allclose(frames.time - start, np.arange(time[0], time[-1], 1 / FRAME_RATE), atol=1e-5)
    np.testing.assert_allclose(frames.joints, glide(frames.time - start), atol=1e-4)
    np.testing.assert_array_equal(
        frames.known_at, start + time[np.searchsorted(start + time, frames.time - 1e-6)]
    )


@pytest.mark.parametrize("lost", ["rows", "body", "hips", "most joints"])
@pytest.mark.parametrize("seconds", [MAX_GAP - 0.1, MAX_GAP + 0.1])
def test_a_short_gap_is_bridged_and_a_long_one_splits(glide, lost, seconds):
    positions, gap = glide(STEADY), abs(STEADY - 2) < seconds / 2
    hidden = {"hips": HIPS, "most joints": (0, 1, 7, *WRISTS, *KNEES, *ANKLES)}.get(lost, range(13))
    positions[np.ix_(gap, hidden)] = np.nan
    parts = cleaned(STEADY[~gap], positions[~gap]) if lost == "rows" else cleaned(STEADY, positions)
    expected = [(0, 4)] if seconds < MAX_GAP else [(0, 2 - seconds / 2), (2 + seconds / 2, 4)]
    np.testing.assert_allclose(spans(parts), expected, atol=0.1)
    for frames in parts:
        np.testing.assert_allclose(frames.joints, glide(frames.time), atol=1e-4)


def test_a_hidden_joint_stays_hidden(glide):
    positions = glide(STEADY)
    positions[30:61, WRISTS[0]] = np.nan
    (frames,) = cleaned(STEADY, positions)
    hidden = np.isnan(frames.joints).any(axis=2)
    np.testing.assert_array_equal(hidden[:, WRISTS[0]], abs(frames.time - 1.5) < 0.501)
    assert not np.delete(hidden, WRISTS[0], axis=1).any()


@pytest.mark.parametrize("scale", [1, 300])
def test_a_spike_of_the_whole_body_is_dropped(glide, scale):
    positions = glide(STEADY)
    positions[60:63] += 2
    (frames,) = cleaned(STEADY, positions * scale)
    np.testing.assert_allclose(frames.joints / scale, glide(frames.time), atol=1e-4)


@pytest.mark.parametrize("row", [0, 60])
@pytest.mark.parametrize("wild", [50, -9999, 3e38])
def test_a_joint_far_off_the_body_counts_as_hidden(glide, row, wild):
    spiked, hidden = glide(STEADY), glide(STEADY)
    spiked[row, WRISTS[0], 1], hidden[row, WRISTS[0]] = wild, np.nan
    np.testing.assert_array_equal(cleaned(STEADY, spiked)[0].joints, cleaned(STEADY, hidden)[0].joints)


def test_a_track_that_jumps_to_somebody_else_starts_a_new_stretch(glide):
    positions = glide(STEADY)
    positions[61:, :, 2] += 2
    before, after = cleaned(STEADY, positions)
    np.testing.assert_allclose(spans([before, after]), [(0, 2), (2 + MAX_SPIKE, 4)], atol=0.1)
    np.testing.assert_allclose(before.joints, glide(before.time), atol=1e-4)
    np.testing.assert_allclose(after.joints, glide(after.time) + np.array([0, 0, 2]), atol=1e-4)


@pytest.mark.parametrize("fps", [5, 30])
def test_a_fall_is_not_taken_for_a_jump_of_the_track(glide, fps):
    time = np.arange(2 * fps + 1) / fps
    positions = glide(0 * time)
    positions[..., 1] -= 4.9 * np.clip(time - 0.5, 0, 0.8)[:, None] ** 2
    assert len(cleaned(time, positions)) == 1


def test_a_repeated_time_stamp_is_used_once(glide):
    (frames,) = cleaned(STEADY.repeat(2), glide(STEADY).repeat(2, axis=0))
    np.testing.assert_array_equal(frames.joints, cleaned(STEADY, glide(STEADY))[0].joints)


def test_nothing_usable_gives_no_stretch(glide):
    assert cleaned(STEADY[:0], glide(STEADY[:0])) == []
    assert cleaned(STEADY, glide(STEADY) * np.nan) == []
    assert cleaned(STEADY, glide(STEADY) * 0) == []


def test_a_gap_of_years_costs_no_memory(glide):
    assert len(cleaned(np.array([0, 0.1, 1e10, 1e10 + 0.1]), glide(np.zeros(4)))) == 2


@pytest.mark.parametrize("size", [1, 7])
def test_chunks_change_no_bit(glide, size):
    rng = np.random.default_rng(size)
    time = rng.choice([0, 0.03, 0.3, MAX_GAP, 1], 600, p=[0.05, 0.85, 0.04, 0.03, 0.03]).cumsum()
    joints = glide(time) + 3 * ((rng.random(600) < 0.03) + (rng.random(600) < 0.01).cumsum())[:, None, None]
    joints = np.where(rng.random((600, 13, 1)) < 0.15, np.nan, joints).astype(np.float32)

    def run(size):
        cleaner = Cleaner(13, 3)
        parts = [
            p
            for at in range(0, 600, size)
            for p in cleaner.push(time[at : at + size], joints[at : at + size])
        ]
        fields = [np.concatenate([vars(frames)[name] for frames, _ in parts]) for name in vars(parts[0][0])]
        return *fields, [ended for _, ended in parts if ended is not None]

    np.testing.assert_equal(run(size), run(600))
