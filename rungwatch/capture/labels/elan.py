"""ELAN annotation files."""

import math
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, ElementTree, ParseError, SubElement, indent

from defusedxml.ElementTree import fromstring

from rungwatch.capture.labels.names import annotated_recording, class_name
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import is_video
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label
from rungwatch.storage import atomic_write
from rungwatch.tables.text import first_bytes

MAX_BYTES, MAX_TAGS = 2**25, 500_000
_LATEST = (2**32 - 1) / 1000
"""ELAN's times are unsigned 32-bit milliseconds."""
_RECORDING, _ZERO = "rungwatch.recording", "rungwatch.zero"
_TRACK = "track "
_TYPE = "default-lt"


def read(path: str | Path, options: ReadOptions) -> list[Label]:
    """Every annotation is a label. An empty one takes its tier's name, for those who keep a tier a class."""
    document = _parse(path)
    tiers = document.findall("TIER")
    names = [tier.get("TIER_ID", "") for tier in tiers]
    wanted = {class_name(name) for name in options.tiers}
    if missing := wanted - set(map(class_name, names)):
        raise RungwatchError(f"{path}: has no tier '{min(missing)}'. It has: {', '.join(names)}.")
    properties = {item.get("NAME"): item.text for item in document.iterfind("HEADER/PROPERTY")}
    media = [
        item.get("RELATIVE_MEDIA_URL") or item.get("MEDIA_URL")
        for item in document.iterfind("HEADER/MEDIA_DESCRIPTOR")
    ]
    named = properties.get(_RECORDING) or next(filter(None, media), "")
    recording = annotated_recording(path, named if "://" in named else unquote(named), options)
    labels = []
    try:
        zero, spans = float(properties.get(_ZERO) or 0), _spans(document)
        for tier, name in zip(tiers, names, strict=True):
            who = tier.get("PARTICIPANT", "").strip()
            subject, person = (
                (None, who.removeprefix(_TRACK)) if who.startswith(_TRACK) else (who or None, None)
            )
            for item in tier.iterfind("ANNOTATION/*") if not wanted or class_name(name) in wanted else ():
                start, end = spans[item.attrib["ANNOTATION_ID"]]
                if not -math.inf < zero + start <= zero + end < math.inf:
                    raise ValueError(item.attrib["ANNOTATION_ID"])
                label = class_name(item.findtext("ANNOTATION_VALUE") or "") or class_name(name) or None
                labels.append(Label(recording, label, zero + start, zero + end, subject, person))
    except (KeyError, ValueError) as error:
        raise RungwatchError(
            f"{path}: an annotation has no usable times ({error}). Align it in ELAN and save the file."
        ) from error
    return labels or [Label(recording, None)]


def write_elan(labels: Sequence[Label], path: Path) -> None:
    """Write one recording's timed labels, with a tier for each track and class so that none overlap."""
    spans = [(label, label.start or 0.0, label.end or 0.0) for label in labels]
    is_in_range = all(start >= 0 and end <= _LATEST for _, start, end in spans)
    zero = 0 if is_in_range else math.floor(min(start for _, start, _ in spans))
    document = Element("ANNOTATION_DOCUMENT", AUTHOR="Rungwatch", FORMAT="3.0", VERSION="3.0")
    document.set("DATE", datetime.now().astimezone().isoformat(timespec="seconds"))
    document.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    document.set("xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if labels:
        _describe_recording(header, Path(labels[0].recording).absolute(), path.absolute().parent)
    if zero:
        SubElement(header, "PROPERTY", NAME=_ZERO).text = str(zero)
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(spans))

    order = SubElement(document, "TIME_ORDER")
    moments = sorted(
        (time, number, side) for number, (_, *times) in enumerate(spans, 1) for side, time in enumerate(times)
    )
    slots = {(number, side): f"ts{slot}" for slot, (_, number, side) in enumerate(moments, 1)}
    for time, number, side in moments:
        SubElement(
            order, "TIME_SLOT", TIME_SLOT_ID=slots[number, side], TIME_VALUE=str(round(1000 * (time - zero)))
        )
    tiers: dict[str, Element] = {}
    for number, (label, _, _) in enumerate(spans, 1):
        text, who = _for_xml(label.label or ""), _for_xml(f"{_TRACK}{label.person}")
        if (name := f"{text} ({who})") not in tiers:
            tiers[name] = SubElement(
                document, "TIER", LINGUISTIC_TYPE_REF=_TYPE, PARTICIPANT=who, TIER_ID=name
            )
        item = SubElement(
            SubElement(tiers[name], "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{number}"
        )
        item.attrib |= {"TIME_SLOT_REF1": slots[number, 0], "TIME_SLOT_REF2": slots[number, 1]}
        SubElement(item, "ANNOTATION_VALUE").text = text
    SubElement(
        document,
        "LINGUISTIC_TYPE",
        GRAPHIC_REFERENCES="false",
        LINGUISTIC_TYPE_ID=_TYPE,
        TIME_ALIGNABLE="true",
    )
    indent(document)
    with atomic_write(path) as scratch:
        ElementTree(document).write(scratch, "UTF-8", xml_declaration=True)


def _describe_recording(header: Element, recording: Path, folder: Path) -> None:
    same_drive = recording.drive == folder.drive
    url = quote(Path(os.path.relpath(recording, folder)).as_posix()) if same_drive else recording.as_uri()
    if recording.is_file() and is_video(recording):
        media = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=recording.as_uri(), MIME_TYPE="video/*")
        media.attrib |= {"RELATIVE_MEDIA_URL": f"./{url}"} if same_drive else {}
    else:
        SubElement(header, "PROPERTY", NAME=_RECORDING).text = url


def _for_xml(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def _parse(path: str | Path) -> Element:
    content = first_bytes(path, MAX_BYTES + 1)
    if len(content) > MAX_BYTES or content.count(b"<") > MAX_TAGS:
        raise RungwatchError(
            f"{path}: is over {MAX_BYTES // 2**20} MiB or {MAX_TAGS:,} tags, the limit for ELAN. Split it."
        )
    try:
        document = fromstring(content, forbid_dtd=True)
    except (ParseError, LookupError, ValueError) as error:
        raise RungwatchError(
            f"{path}: is cut off or is not an ELAN file ({error}). Save or copy it again."
        ) from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise RungwatchError(f"{path}: is XML, but not an ELAN file. Export the labels as a table.")
    return document


def _spans(document: Element) -> dict[str, tuple[float, float]]:
    """Each annotation's seconds. One that refers to another has that one's."""
    slots = document.findall("TIME_ORDER/TIME_SLOT")
    aligned = [at for at, slot in enumerate(slots) if slot.get("TIME_VALUE")]
    seconds = {
        slots[at].attrib["TIME_SLOT_ID"]: float(slots[at].attrib["TIME_VALUE"]) / 1000 for at in aligned
    }
    items = document.findall("TIER/ANNOTATION/ALIGNABLE_ANNOTATION")
    ends = {
        item.attrib["ANNOTATION_ID"]: (item.attrib["TIME_SLOT_REF1"], item.attrib["TIME_SLOT_REF2"])
        for item in items
    }
    _spread_unaligned(seconds, list(ends.values()))
    spans = {
        name: (seconds[first], seconds[last])
        for name, (first, last) in ends.items()
        if first in seconds and last in seconds
    }
    children: dict[str, list[str]] = {}
    for item in document.iterfind("TIER/ANNOTATION/REF_ANNOTATION"):
        children.setdefault(item.attrib["ANNOTATION_REF"], []).append(item.attrib["ANNOTATION_ID"])
    timed = list(spans)
    while timed:
        for child in children.pop(parent := timed.pop(), ()):
            spans[child] = spans[parent]
            timed.append(child)
    return spans


def _spread_unaligned(seconds: dict[str, float], ends: list[tuple[str, str]]) -> None:
    """Subdivisions that were never aligned share their parent's time evenly, as ELAN draws them."""
    following = {first: last for first, last in ends if first not in seconds}
    for first, last in ends:
        chain = [last]
        while first in seconds and chain[-1] not in seconds and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if first in seconds and chain[-1] in seconds:
            step = (seconds[chain[-1]] - seconds[first]) / len(chain)
            seconds |= {slot: seconds[first] + step * place for place, slot in enumerate(chain[:-1], 1)}
