"""What a column's name says: where a sensor is worn, what it measures and along which axis."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rungwatch.tables import column_key

AXES = ("x", "y", "z")
_SPELLINGS = {
    "acc": "accel acceleration accelerometer",
    "gyro": "gyr gyroscope",
    "mag": "magn magnet magnetometer",
    "quat": "quaternion",
    "baro": "mbar barometer",
    "pose": "",
    "bvp": "",
    "br": "rr breathing respiration resp",
    "hr": "heart heartrate",
    "eda": "gsr",
    "temp": "temperature",
}
_SENSORS = {word: sensor for sensor, others in _SPELLINGS.items() for word in (sensor, *others.split())}
SENSORS = tuple(_SPELLINGS)
_LETTERS = {"a": "acc", "g": "gyro", "m": "mag"}
_FILLERS = {"g", "mg", "m", "s", "ms", "dps", "deg", "rad", "u", "t", "ut", "bpm", "rate", "axis"}


class Channel(NamedTuple):
    place: str
    sensor: str
    axis: str = ""

    def __str__(self) -> str:
        return "_".join(part for part in self if part)

    @property
    def group(self) -> str:
        """The name that one sensor's axes share."""
        return str(self._replace(axis=""))


def parse_channel(name: str) -> Channel:
    """`torso_acc_x`, `Torso AccX` and `torso_Ax_g` are one channel. Unknown sensors keep their names."""
    key = column_key(name.partition("(")[0].partition("[")[0]) or column_key(name)
    words = [part for word in key.split("_") for part in _unabbreviated(word)]
    axis = next((word for word in reversed(words) if word in AXES), "")
    known = [at for at, word in enumerate(words) if word in _SENSORS]
    if known:
        at = known[0]
        after = [word for word in words[at + 1 :] if word not in _FILLERS]
        place = [word for word in words[:at] + after if word != axis]
        return Channel("_".join(place), _SENSORS[words[at]], axis)
    if axis and words[-1] == axis:
        return Channel("_".join(words[:-2]), words[-2] if len(words) > 1 else "acc", axis)
    return Channel("", key)


def names_a_sensor(columns: Iterable[str]) -> bool:
    return any(parse_channel(name).sensor in SENSORS for name in columns)


def sensor_name(text: str) -> str:
    key = column_key(text)
    return _SENSORS.get(key, key)


def triple(channels: Sequence[Channel], place: str, sensor: str) -> list[int]:
    """Where a sensor's x, y and z are among `channels`; empty unless it has all three."""
    axes = [Channel(place, sensor, axis) for axis in AXES]
    return [channels.index(axis) for axis in axes] if all(axis in channels for axis in axes) else []


def places_of(channels: Iterable[Channel]) -> list[str]:
    return list(dict.fromkeys(channel.place for channel in channels))


def groups_of(channels: Iterable[Channel]) -> list[str]:
    return list(dict.fromkeys(channel.group for channel in channels))


def _unabbreviated(word: str) -> list[str]:
    """`gx` and `GYROX` hold a sensor and an axis."""
    sensor = _LETTERS.get(word[:-1], word[:-1])
    return [sensor, word[-1]] if sensor in _SENSORS and word[-1] in AXES else [word]
