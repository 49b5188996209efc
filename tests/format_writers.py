"""One motion, written as each tool would write it. The joint orders do not come from the product."""

import json
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
import xlsxwriter
from scipy.spatial.transform import Rotation

from rungwatch.skeleton.body import BODY_JOINTS

FPS = 30
FRAME_SIZE = (1920, 1080)


def _sides(parts, first="left"):
    order = ("left", "right") if first == "left" else ("right", "left")
    return [f"{side}_{part}" for side in order for part in parts.split()]


def _pairs(parts):
    return [f"{side}_{part}" for part in parts.split() for side in ("left", "right")]


KINECT_1 = ["hip_center", "spine", "shoulder_center", "head"]
KINECT_1 += _sides("shoulder elbow wrist hand") + _sides("hip knee ankle foot")
KINECT_2 = ["spine_base", "spine_mid", "neck", *KINECT_1[3:], "spine_shoulder", *_sides("handtip thumb")]
AZURE = ["pelvis", "spine_navel", "spine_chest", "neck"]
AZURE += _sides("clavicle shoulder elbow wrist hand handtip thumb") + _sides("hip knee ankle foot")
AZURE += ["head", "nose", *_sides("eye ear")]
COCO = ["head", *_pairs("eye ear shoulder elbow wrist hip knee ankle")]
HALPE = [*COCO, "top", "neck", "hip", *_pairs("big_toe small_toe heel")]
COCO_18 = ["head", "neck", *_sides("shoulder elbow wrist", "right"), *_sides("hip knee ankle", "right")]
COCO_18 += ["right_eye", "left_eye", "right_ear", "left_ear"]
BODY_25 = [*COCO_18[:8], "mid_hip", *COCO_18[8:], *_sides("big_toe small_toe heel")]
MEDIAPIPE = [
    "head",
    *["face"] * 10,
    *_pairs("shoulder elbow wrist pinky index thumb hip knee ankle heel toe"),
]

RIGS = {
    "kinect": "Hip Chest Head {S}Clavicle {S}Shoulder {S}Forearm {S}Hand {S}Thigh {S}Shin {S}Foot",
    "cmu": "Hips Spine1 Head {Side}Shoulder {Side}Arm {Side}ForeArm {Side}Hand "
    "{Side}UpLeg {Side}Leg {Side}Foot",
    "daz": "hip chest head {s}Collar {s}Shldr {s}ForeArm {s}Hand {s}Thigh {s}Shin {s}Foot",
    "brekel": "waist chest head collar_{S} upperArm_{S} foreArm_{S} hand_{S} "
    "upperLeg_{S} lowerLeg_{S} foot_{S}",
    "biovision": "Hips Chest Head {Side}Collar {Side}Shoulder {Side}Elbow {Side}Wrist {Side}Hip {Side}Knee "
    "{Side}Ankle",
    "biped": "Pelvis Spine Head {S}_Clavicle {S}_UpperArm {S}_Forearm {S}_Hand {S}_Thigh {S}_Calf {S}_Foot",
}
RIGS["mixamo"] = " ".join(f"mixamorig:{name}" for name in RIGS["cmu"].split())
RIGS["biped"] = " ".join(f"Bip01_{name}" for name in RIGS["biped"].split())
RIG_NAMES = ["Hip", "LowerSpine", "MiddleSpine", "Chest", "Neck", "Head"]
RIG_NAMES += [side + part for side in "RL" for part in ("Clavicle", "Shoulder", "Forearm", "Hand")]
RIG_NAMES += [side + part for side in "RL" for part in ("Thigh", "Shin", "Foot", "Toe")]
RIG_PARENTS = [-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20]


def arranged(body, names):
    """(frames, names, dims). A joint that is not one of the 13 lies between the hips."""
    centre = body[:, 7:9].mean(axis=1)
    joints = [body[:, BODY_JOINTS.index(name)] if name in BODY_JOINTS else centre for name in names]
    return np.stack(joints, axis=1).astype(np.float64).round(5)


def with_score(points, score):
    return np.concatenate([points, np.full((*points.shape[:-1], 1), score)], axis=-1)


def _flat(values):
    return values.reshape(len(values), -1)


def _frames(body):
    return np.arange(len(body))


def _table(path, leading, names, values, **settings):
    columns = leading | dict(zip(names, _flat(values).T, strict=True))
    pl.DataFrame(columns).fill_nan(None).write_csv(path, **settings)
    return path


def _json(path, content):
    path.write_text(json.dumps(content))
    return path


def _camel(name):
    side, _, part = name.partition("_")
    return (f"{part}_{side}" if side in ("left", "right") else name).title().replace("_", "")


def table_frame(body):
    names = [f"{joint}_{axis}" for joint in BODY_JOINTS for axis in "xyz"[: body.shape[2]]]
    columns = dict(zip(names, _flat(arranged(body, BODY_JOINTS)).T, strict=True))
    return pl.DataFrame({"time": (_frames(body) / FPS).round(6)} | columns).fill_nan(None)


def table(body, folder):
    table_frame(body).write_csv(folder / "table.csv")
    return folder / "table.csv"


def parquet(body, folder):
    table_frame(body).write_parquet(folder / "table.parquet")
    return folder / "table.parquet"


def workbook(body, folder):
    with xlsxwriter.Workbook(folder / "table.xlsx") as book:
        book.set_properties({"created": datetime(2026, 1, 1)})  # The same bytes on every run.
        table_frame(body).write_excel(book, position="B3")
    return folder / "table.xlsx"


def spaced_names(body, folder):
    names = [f"{joint.replace('_', ' ').title()} {axis}" for joint in BODY_JOINTS for axis in "xyz"]
    return _table(folder / "spaced.tsv", {"Frame": _frames(body)}, names, body * 100, separator="\t")


def z_up(body, folder):
    names = [f"{joint}_{axis} (mm)" for joint in BODY_JOINTS for axis in "xyz"]
    turned = body[..., [0, 2, 1]] * [1000, -1000, 1000]
    return _table(folder / "z_up.csv", {"Time (s)": _frames(body) / FPS}, names, turned)


def long_form(body, folder):
    leading = {"time": (_frames(body) / FPS).repeat(13), "joint": list(map(_camel, BODY_JOINTS)) * len(body)}
    return _table(folder / "long.csv", leading, "xyz", arranged(body, BODY_JOINTS).reshape(-1, 3))


def kinect1_named(body, folder):
    names = [f"{_camel(joint)}{axis}" for joint in KINECT_1 for axis in "XYZ"]
    leading = {"Timestamp": _frames(body) * 1000 / FPS}
    return _table(folder / "kinect1.csv", leading, names, arranged(body, KINECT_1))


def kinect1_bare(body, folder):
    np.savetxt(folder / "kinect1.txt", np.c_[_frames(body), _flat(arranged(body, KINECT_1))], "%.6g", "  ")
    return folder / "kinect1.txt"


def kinect2_named(body, folder):
    names = [f"{_camel(joint)}.{part}" for joint in KINECT_2 for part in ("X", "Y", "Z", "TrackingState")]
    leading = {"Timestamp": _frames(body) * 1000 / FPS}
    return _table(folder / "kinect2.csv", leading, names, with_score(arranged(body, KINECT_2), 2))


def kinect2_bare(body, folder):
    values = np.c_[(_frames(body) * 1e7 / FPS).round(), _flat(with_score(arranged(body, KINECT_2), 2))]
    np.savetxt(folder / "bare.csv", values, "%.12g", ",", newline=",\n")
    return folder / "bare.csv"


def ntu(body, folder):
    lines = [str(len(body))]
    for pose in arranged(body, KINECT_2):
        lines += ["1", "72057594037931101 0 1 1 1 1 0 0.02 -0.1 2", "25"]
        lines += [f"{x} {y} {z} 277.4 191.8 1036.2 519.1 -0.2 0.05 0.96 -0.1 2" for x, y, z in pose]
    (folder / "S001.skeleton").write_text("\n".join(lines) + "\n")
    return folder / "S001.skeleton"


def azure(body, folder):
    frames = [
        {"bodies": [{"body_id": 7, "joint_positions": pose}], "timestamp_usec": round(at * 1e6 / FPS)}
        for at, pose in enumerate((arranged(body, AZURE) * [-1000, -1000, 1000]).round(2).tolist())
    ]
    names = ["_".join(name.split("_")[::-1] if name[:4] in ("left", "righ") else [name]) for name in AZURE]
    return _json(folder / "azure.json", {"frames": frames, "joint_names": [name.upper() for name in names]})


def _offsets_and_angles(points, parents, orders):
    """Random turns at every joint, and the offsets from each parent that then give `points`."""
    random = np.random.default_rng(0)
    angles = random.uniform(-80, 80, (1, len(parents), 3)) + 5 * np.sin(_frames(points) / 9)[:, None, None]
    turns, offsets = [], np.empty_like(points)
    for at, (parent, order) in enumerate(zip(parents, orders, strict=True)):
        above = turns[parent] if parent >= 0 else Rotation.identity(len(points))
        turns.append(above * Rotation.from_euler(order, angles[:, at], degrees=True))
        offsets[:, at] = above.inv().apply(points[:, at] - (points[:, parent] if parent >= 0 else 0))
    return offsets, angles


def _bvh_file(path, names, parents, offsets, channels, values, dummies=False):
    def lines(at):
        yield f"{'JOINT' if at else 'ROOT'} {names[at]}\n{{\nOFFSET {' '.join(map(str, offsets[at]))}"
        yield f"CHANNELS {len(channels[at])} {' '.join(channels[at])}"
        if dummies:
            yield f"JOINT {names[at]}Dummy {{ OFFSET 0 0 0 CHANNELS 0"
        for child in (child for child, parent in enumerate(parents) if parent == at):
            yield from lines(child)
        if at not in parents:
            yield "End Site\n{\nOFFSET 0 1 0\n}"
        yield "} }" if dummies else "}"

    header = "\n".join(["HIERARCHY", *lines(0), "MOTION", f"Frames: {len(values)}", "Frame Time: 0.0333"])
    np.savetxt(path, values, "%.4f", header=header, comments="")
    return path


def _channels(order, moves):
    return [f"{axis}position" for axis in "XYZ" if moves] + [f"{axis}rotation" for axis in order]


def kinect_rig(path, offsets, orders, values, dummies=False, travels=True):
    """The 22-joint rig with bones of fixed length. A row of `values` is the root's place and all angles."""
    channels = [_channels(order, travels and at == 0) for at, order in enumerate(orders)]
    return _bvh_file(path, RIG_NAMES, RIG_PARENTS, offsets, channels, values, dummies)


def bvh(body, folder, rig="kinect"):
    """With six channels a joint, and every rotation order."""
    root, chest, head, *limbs = RIGS[rig].split()
    sided = [
        [name.format(S=side[0], s=side[0].lower(), Side=side) for name in limbs] for side in ("Left", "Right")
    ]
    names = [root, chest, head, *sided[0][:4], *sided[1][:4], *sided[0][4:], *sided[1][4:]]
    joints = ["pelvis", "chest", "head", *_sides("collar shoulder elbow wrist"), *_sides("hip knee ankle")]
    parents = [-1, 0, 1, 1, 3, 4, 5, 1, 7, 8, 9, 0, 11, 12, 0, 14, 15]
    orders = [("ZXY", "XYZ", "YZX", "ZYX", "XZY", "YXZ")[at % 6] for at in range(len(names))]
    values = np.concatenate(_offsets_and_angles(100 * arranged(body, joints), parents, orders), axis=2)
    channels = [_channels(order, True) for order in orders]
    return _bvh_file(folder / f"{rig}.bvh", names, parents, values[0, :, :3], channels, _flat(values))


def uiprmd(body, folder):
    joints = ["waist", "spine", "chest", "neck", "head", "tip"]
    joints += _sides("collar shoulder elbow wrist") + _sides("hip knee ankle toes")
    parents = [-1, 0, 1, 2, 3, 4, 2, 6, 7, 8, 2, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20]
    offsets, angles = _offsets_and_angles(100 * arranged(body, joints), parents, ["ZXY"] * 22)
    np.savetxt(folder / "m01_angles.txt", _flat(angles[..., [1, 2, 0]]), "%.6f", ",")
    np.savetxt(folder / "m01_positions.txt", _flat(offsets), "%.6f", ",")
    return folder / "m01_positions.txt"


def coco(body, folder, score=0.9):
    poses = _flat(with_score(arranged(body, COCO), score)).tolist()
    found = [
        {"image_id": at, "category_id": 1, "keypoints": pose, "score": 0.9} for at, pose in enumerate(poses)
    ]
    return _json(folder / "coco.json", found)


def alphapose(body, folder):
    poses = _flat(with_score(arranged(body, HALPE), 0.8)).tolist()
    found = [
        {"image_id": f"{at}.jpg", "keypoints": pose, "score": 2.9, "idx": [0.0]}
        for at, pose in enumerate(poses)
    ]
    return _json(folder / "alphapose-results.json", sorted(found, key=lambda one: one["image_id"]))


def mmpose(body, folder, score=0.7):
    frames = [
        {
            "frame_id": at,
            "instances": [{"keypoints": pose, "keypoint_scores": [score] * 17, "bbox_score": 0.9}],
        }
        for at, pose in enumerate(arranged(body, COCO).tolist())
    ]
    return _json(folder / "mmpose.json", frames)


def openpose(body, folder, joints=BODY_25, key="pose_keypoints_2d"):
    """`body` may also be (frames, people, joints, 2)."""
    frames = folder / f"openpose{len(joints)}"
    frames.mkdir()
    for at, people in enumerate(body.reshape(len(body), -1, 13, 2)):
        points = arranged(people, joints)
        poses = _flat(np.where(np.isnan(points[..., :1]), 0, with_score(points, 0.8))).tolist()
        found = [{"person_id": [-1], key: pose} for pose in poses if any(pose)]
        _json(frames / f"site_{at:012}_keypoints.json", {"version": 1.3, "people": found})
    return frames


def old_openpose(body, folder):
    return openpose(body, folder, COCO_18, "pose_keypoints")


def mediapipe(body, folder):
    points = with_score(with_score(arranged(body, MEDIAPIPE) / FRAME_SIZE, 0.001), 0.95)
    names = [f"{part}{at}" for at in range(33) for part in ("x", "y", "z", "visibility")]
    return _table(folder / "mediapipe.csv", {"frame": _frames(body)}, names, points)


def vtt(body, folder):
    names = [f"{part}{at}" for at in range(17) for part in ("x", "y", "prob")]
    leading = {"frame_number": _frames(body), "timestamp": _frames(body) * 1000 / FPS}
    values = np.c_[_flat(with_score(arranged(body, COCO), 0.08)), np.full(len(body), 0.99)]
    return _table(folder / "Task_1.m2ts_keyPoints.csv", leading, [*names, "detection_score"], values)


SPATIAL = [table, parquet, workbook, spaced_names, z_up, long_form, kinect1_named, kinect1_bare]
SPATIAL += [kinect2_named, kinect2_bare, ntu, azure, bvh, uiprmd]
FLAT = [table, coco, alphapose, mmpose, openpose, old_openpose, mediapipe, vtt]


def elan(folder: Path, tiers, media="file:///C:/films/shift.mp4", times=(1000, 2500, 4000, 7000)):
    """`tiers` is XML in which the time slots are ts1, ts2 and so on."""
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="ts{at}"' + ("/>" if time is None else f' TIME_VALUE="{time}"/>')
        for at, time in enumerate(times, 1)
    )
    (folder / "marks.eaf").write_text(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT>\n<HEADER TIME_UNITS="milliseconds">'
        f'<MEDIA_DESCRIPTOR MEDIA_URL="{media}"/></HEADER>\n<TIME_ORDER>{slots}</TIME_ORDER>\n{tiers}\n'
        "</ANNOTATION_DOCUMENT>\n",
        encoding="utf-8",
    )
    return folder / "marks.eaf"


def elan_tier(name, *marks, participant=""):
    """A mark is an id, a text, and either two slots' numbers or the id that it refers to."""
    items = []
    for identity, text, *place in marks:
        tag = "ALIGNABLE_ANNOTATION" if len(place) == 2 else "REF_ANNOTATION"
        link = 'TIME_SLOT_REF1="ts{}" TIME_SLOT_REF2="ts{}"' if len(place) == 2 else 'ANNOTATION_REF="{}"'
        items.append(
            f'<ANNOTATION><{tag} ANNOTATION_ID="{identity}" {link.format(*place)}>'
            f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></{tag}></ANNOTATION>\n"
        )
    return f'<TIER TIER_ID="{name}" PARTICIPANT="{participant}">{"".join(items)}</TIER>'


def labels_by_tool(folder):
    """In shift.mp4: reach_side from 1 s to 2.5 s, and carry_up from 4 s to 7 s."""
    regions = [
        {"value": {"ranges": [{"start": first, "end": last}], "timelinelabels": [name]}}
        for name, first, last in (("Reach Side", 31, 75), ("carry_up", 121, 210))
    ]
    texts = {
        "labels.csv": "recording,start,end,label\n"
        "shift.csv,1,2.5,Reach Side\nshift.csv,0:04,0:07.0,carry_up\n",
        "shift.txt": "1.000000\t2.500000\tReach Side\n\\\t100\t200\n4.000000\t7.000000\tcarry_up\n",
        "aggregated.tsv": "Observation id\tMedia file\tSubject\t"
        "Behavior\tBehavior type\tStart (s)\tStop (s)\n"
        "one\tshift.mp4\tNo focal subject\tReach Side\tSTATE\t1.000\t2.500\n"
        "one\tshift.mp4\tNo focal subject\tcarry_up\tSTATE\t4.000\t7.000\n",
        "tabular.csv": "Observation id,one,,,\n,,,,\nTime offset (s),0.0,,,\n,,,,\n"
        "Time,Media file path,Subject,Behavior,Status\n1.000,shift.mp4,,Reach Side,START\n"
        "2.500,shift.mp4,,Reach Side,STOP\n4.000,shift.mp4,,carry_up,START\n7.000,shift.mp4,,carry_up,STOP\n",
        "studio.json": json.dumps(
            [{"data": {"video": "/data/upload/1/0a1b2c3d-shift.mp4"}, "annotations": [{"result": regions}]}]
        ),
        "studio_min.json": json.dumps(
            [{"video": "/data/local-files/?d=shift.mp4", "marks": [region["value"] for region in regions]}]
        ),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    marks = elan(folder, elan_tier("actions", ("a1", "Reach Side", 1, 2), ("a2", "carry_up", 3, 4)))
    return [marks, *(folder / name for name in texts)]
