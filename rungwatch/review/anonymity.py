"""Numbering the recordings, people and subjects before a page is made, so that no name can reach it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rungwatch.skeleton.labels import LabelledRecording, Span
from rungwatch.skeleton.recording import NOBODY, Recording
from rungwatch.workflows.evaluation import Evaluation
from rungwatch.workflows.scanning import Scan


def anonymous_scans(scans: Sequence[Scan]) -> list[Scan]:
    return [_Alias(number).scan(scan) for number, scan in enumerate(scans, 1)]


def anonymous_evaluation(evaluation: Evaluation) -> Evaluation:
    cases, aliases = [], {}
    for number, case in enumerate(evaluation.cases, 1):
        alias = _Alias(number)
        cases.append(replace(case, candidates=alias.scan(case.candidates), truth=alias.truth(case.truth)))
        aliases[case.candidates.name] = alias.name
    subjects = {name for c in evaluation.cases for name in (*c.truth.subjects, *c.model.provenance.subjects)}
    aliases |= {name: f"subject {number}" for number, name in enumerate(sorted(subjects), 1)}
    notes = tuple(_without(aliases, note) for note in evaluation.notes)
    return replace(evaluation, cases=tuple(cases), notes=notes)


class _Alias:
    """One recording's number, and those of the people in it."""

    def __init__(self, number: int) -> None:
        self.name = f"Recording {number}"
        self._people = {NOBODY: NOBODY}

    def scan(self, scan: Scan) -> Scan:
        source = scan.source
        own_names = dict.fromkeys((source.name, Path(source.name).name), self.name)
        notes = tuple(_without(own_names, note) for note in source.notes)
        sightings = tuple(replace(s, person=self._person(s.person)) for s in scan.sightings)

        def chunks() -> Iterator[Recording]:
            return map(self._rows, scan.chunks())

        return replace(
            scan,
            source=replace(source, name=self.name, camera=None, notes=notes),
            sightings=sightings,
            events=tuple(
                replace(e, recording=self.name, person=self._person(e.person), camera=None)
                for e in scan.events
            ),
            traces=tuple(replace(trace, person=self._person(trace.person)) for trace in scan.traces),
            # An error may quote the file's content.
            error=scan.error and f"{self.name}: could not be read to its end.",
            chunks=chunks,
        )

    def truth(self, truth: LabelledRecording) -> LabelledRecording:
        return replace(
            truth,
            recording=truth.recording.named(self.name),
            actions=tuple(map(self._span, truth.actions)),
            unreviewed=tuple(map(self._span, truth.unreviewed)),
            subject=None,
        )

    def _span(self, span: Span) -> Span:
        return replace(span, person=span.person and self._person(span.person), subject=None)

    def _rows(self, chunk: Recording) -> Recording:
        names, index = np.unique(chunk.person, return_inverse=True)
        return replace(chunk, person=np.array([self._person(name) for name in names.tolist()], str)[index])

    def _person(self, name: str) -> str:
        return self._people.setdefault(name, str(len(self._people)))


def _without(aliases: dict[str, str], text: str) -> str:
    names = "|".join(map(re.escape, sorted(filter(None, aliases), key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda found: aliases[found[0]], text)
