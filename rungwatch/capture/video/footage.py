"""Decoding a video file on its own time stamps, and noticing where it is damaged."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av

from rungwatch.capture.naming import identify
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import CUT_OFF
from rungwatch.capture.video.frames import Lens, beat
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.recording import Source

MAX_PIXELS = 8192 * 8192
ASSUMED_FPS = 25.0
CLOCK_RESTART = 1.0
"""Seconds. Stamps that step back further than this belong to a clock that has restarted."""
SHORTFALL = 0.5
"""Seconds by which a whole file's frames may fall short of the length in its header."""
_INDEXED_FORMATS = {"mov", "matroska"}
_MOST_PACKETS_HELD = 1000
_MOST_REORDERED = 16


@dataclass(frozen=True)
class Footage:
    """What a video file says about itself."""

    source: Source
    duration: float | None
    fps: float
    codec: str


class VideoFile:
    """An open video. Its clock reads zero where the container starts, as a player's does."""

    def __init__(self, path: str | Path, fps: float | None = None) -> None:
        """`fps` is used only for a bare stream, which has no time stamps."""
        self.name, self._path = str(path), Path(path).absolute()
        self.damaged_at: list[float] = []
        """When the first and the latest damaged frame so far were met."""
        self.end = 0.0
        """Where the latest frame ends."""
        with self._open() as container:
            stream = self._stream(container)
            self.stamped = not container.format.flags & av.format.Flags.no_timestamps.value
            own_rate = stream.average_rate if self.stamped else fps or stream.codec_context.framerate
            self.fps = float(own_rate or stream.guessed_rate or ASSUMED_FPS)
            self.format, self.codec = container.format.name.split(",")[0], stream.codec_context.name
            self.tags = {**stream.metadata, **container.metadata}
            self.origin = (container.start_time or 0) / av.time_base if self.stamped else 0.0
            self.duration = self._declared_end(container, stream) if self.stamped else None
            for _, first in self._decode(stream, self._packets(container, stream)):
                self.lens = Lens(first, float(stream.sample_aspect_ratio or 1))
                self.pixel_format, self._interlaced = first.format.name, first.interlaced_frame
                break
            else:
                raise self._unreadable("no frame of it can be decoded")

    def frames(self, start: float = 0.0, rate: float | None = None) -> Iterator[tuple[float, av.VideoFrame]]:
        """The frames from `start` seconds on, or `rate` of them a second. Their times always increase."""
        with self._open() as container:
            stream = self._stream(container)
            stream.codec_context.thread_type = "AUTO"
            if start > 0 and self.format in _INDEXED_FORMATS:
                with suppress(av.FFmpegError):  # Without an index, the packets are skipped instead.
                    container.seek(int((start + self.origin - 1) * av.time_base))
            packets = _from_key_frame(self._packets(container, stream), start + self.origin - 1)
            if rate and not self._interlaced:  # There, a packet may be half of a frame.
                packets = self._sparing(stream, packets, rate)
            latest = None
            for time, frame in self._decode(stream, packets):
                if time >= start and not (rate and beat(time, rate) == latest):
                    latest = rate and beat(time, rate)
                    yield time, frame

    def problem(self) -> str | None:
        """Once every frame has been read: what is missing from the file, if anything is."""
        is_short = self.duration is not None and self.end < self.duration - SHORTFALL
        if is_short or (self.damaged_at and self.damaged_at[-1] > self.end - SHORTFALL):
            whole = f" of {self.duration:.1f} s" if is_short else ""
            return (
                f"{CUT_OFF}: it stops at {self.end:.1f} s{whole}. What follows was not seen. "
                "Copy it from the camera again."
            )
        if self.damaged_at:
            first, *last = dict.fromkeys(f"{time:.1f} s" for time in self.damaged_at)
            where = f"in places from {first} to {last[0]}" if last else f"at {first}"
            return f"the video is damaged {where}. It was read to its end, but actions there may be missed."
        return None

    def _open(self) -> av.container.InputContainer:
        try:
            # A playlist with a video's suffix must not reach the network.
            return av.open(self._path, "r", options={"protocol_whitelist": "file"})
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise RungwatchError(
                f"{self.name}: cannot be read ({error.strerror}). Check the path."
            ) from error
        except av.FFmpegError as error:
            raise self._unreadable(str(error.strerror)) from error

    def _stream(self, container: av.container.InputContainer) -> av.VideoStream:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise self._unreadable("it holds no picture in a known codec")
        if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
            raise RungwatchError(f"{self.name}: its frames are larger than 8192 x 8192. Export it smaller.")
        return stream

    def _unreadable(self, cause: str) -> RungwatchError:
        return RungwatchError(
            f"{self.name}: cannot be read as a video ({cause}). An MP4 that was cut off while it was "
            "recorded or copied has no index. Copy it again, or export it from the recorder as H.264."
        )

    def _declared_end(self, container: av.container.InputContainer, stream: av.VideoStream) -> float | None:
        """Where the header says that the pictures end. The sound may go on for longer."""
        tick = float(stream.time_base or 0)
        if self.format == "avi" and stream.frames:  # FFmpeg shortens a cut-off AVI's duration to fit.
            return stream.frames * tick
        if stream.duration and container.duration_estimation_method != "bitrate":
            return ((stream.start_time or 0) + stream.duration) * tick - self.origin
        with suppress(KeyError, ValueError):
            hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
            return 3600 * hours + 60 * minutes + seconds - self.origin
        if container.duration and not container.streams.audio:
            return container.duration / av.time_base - self.origin
        return None

    def _packets(self, container: av.container.InputContainer, stream: av.VideoStream) -> Iterator[av.Packet]:
        """The stream's packets, restamped where their clock restarts or is missing."""
        tick = float(stream.time_base)
        step, expected, shift = 1 if self.stamped else round(1 / self.fps / tick), None, 0
        try:
            for packet in container.demux(stream):
                if not packet.size:
                    continue
                if not self.stamped:
                    packet.pts, packet.dts, packet.duration = None, expected or 0, step
                if packet.dts is not None:
                    if expected is not None and (expected - packet.dts - shift) * tick > CLOCK_RESTART:
                        shift = expected - packet.dts
                    packet.dts += shift
                    packet.pts = None if packet.pts is None else packet.pts + shift
                    expected = packet.dts + step
                yield packet
        except av.FFmpegError:
            self._note_damage()

    def _sparing(
        self, stream: av.VideoStream, packets: Iterator[av.Packet], rate: float
    ) -> Iterator[av.Packet]:
        """Once a beat has a frame, have the decoder skip its others, unless later frames build on them."""
        tick, served = float(stream.time_base), deque[int](maxlen=_MOST_REORDERED)
        for packet in packets:
            if packet.pts is not None and self.codec in ("h264", "hevc") and self.format != "avi":
                own = beat(packet.pts * tick - self.origin, rate)
                stream.codec_context.skip_frame = "NONREF" if own in served else "DEFAULT"
                served.append(own)
            yield packet

    def _decode(
        self, stream: av.VideoStream, packets: Iterator[av.Packet]
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        tick, latest = float(stream.time_base), None
        for packet in chain(packets, [None]):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                frames = []
                if latest is not None:  # A file that a recorder split may begin between key frames.
                    self._note_damage()
            if packet is not None and packet.is_corrupt:
                self._note_damage()
            for frame in frames:
                stamp = frame.best_effort_timestamp
                time = self.end if stamp is None else round(stamp * tick - self.origin, 6)
                if packet is None and latest is not None and time <= latest:
                    time = self.end  # An AVI has no stamps for the frames that the decoder held back.
                if frame.decode_error_flags:
                    self._note_damage()
                if latest is None or time > latest:
                    latest, self.end = time, time + (frame.duration * tick or 1 / self.fps)
                    yield time, frame

    def _note_damage(self) -> None:
        self.damaged_at[1:] = [self.end]


def describe(path: str | Path, options: ReadOptions) -> Footage:
    video = VideoFile(path, options.fps)
    return Footage(source_of(video, options), video.duration, video.fps, video.codec)


def source_of(video: VideoFile, options: ReadOptions) -> Source:
    camera, started = identify(video.name, options, video.tags)
    notes = []
    if not video.stamped and not options.fps:
        notes.append(
            f"has no time stamps, so {video.fps:g} frames a second were assumed. Correct it with --fps."
        )
    return Source(video.name, "video", "coco17", camera, started, video.lens.size, tuple(notes))


def _from_key_frame(packets: Iterator[av.Packet], stamp: float) -> Iterator[av.Packet]:
    """Leave out the packets before the last key frame that precedes `stamp` seconds."""
    held: list[av.Packet] = []
    for packet in packets:
        if (packet.dts or 0) * float(packet.time_base) >= stamp or len(held) > _MOST_PACKETS_HELD:
            held.append(packet)
            break
        if packet.is_keyframe:
            held.clear()
        held.append(packet)
    yield from held
    yield from packets
