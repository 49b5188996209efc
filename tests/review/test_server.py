import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from rungwatch import RungwatchError, read_labels, serve_labeller
from rungwatch.review.server import serve

ROW = {"label": "a", "start": 1, "end": 2, "person": None, "subject": None}
LABELS = "/recordings/0/labels"


def ask(address, path="/", body=None, **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    headers = {"Origin": f"http://{urlsplit(address).netloc}"} | headers
    given = {name: value for name, value in headers.items() if value}
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), given)
    response = connection.getresponse()
    answer = response.status, response.read().decode()
    connection.close()
    return answer


def edits(*changes, first=0):
    return {"tab": "t", "first": first, "edits": [{"removed": old, "added": new} for old, new in changes]}


@pytest.fixture
def address(shift):
    with serve_labeller(shift, shift.parent / "labels.csv") as served:
        yield served


def test_only_its_own_page_on_this_computer_is_answered(address, shift):
    assert urlsplit(address).hostname == "127.0.0.1"
    assert ask(address, Origin=None)[0] == 200
    assert ask(address, Host="site.example", Origin=None)[0] == 403
    for origin in ("http://site.example", "http://127.0.0.1", "null", None):
        assert ask(address, LABELS, edits(([], [ROW])), Origin=origin)[0] == 403
    assert [path.name for path in shift.parent.iterdir()] == ["shift.csv"]


def test_it_writes_the_labels_file_alone_and_only_about_its_recordings(address, shift):
    assert ask(address, LABELS, edits(([], [ROW | {"recording": "elsewhere.csv"}])))[0] == 200
    assert ask(address, "/recordings/1/labels", edits(([], [ROW])))[0] == 404
    assert ask(address, "/recordings/0/video")[0] == ask(address, "/shift.csv")[0] == 404
    assert sorted(path.name for path in shift.parent.iterdir()) == ["labels.csv", "shift.csv"]
    assert [row.recording for row in read_labels(shift.parent / "labels.csv")] == [str(shift)]


def test_a_request_that_arrives_late_undoes_nothing(address):
    add, replace = ([], [ROW]), ([ROW], [ROW | {"label": "b"}])
    ask(address, LABELS, edits(add, replace))
    assert [row["label"] for row in json.loads(ask(address, LABELS, edits(add))[1])] == ["b"]


def test_a_row_that_would_spoil_the_file_is_refused(address, shift):
    for change in (
        {"end": 1},
        {"end": None},
        {"start": float("nan")},
        {"label": 7},
        {"label": " "},
        {"start": "soon"},
    ):
        assert ask(address, LABELS, edits(([], [ROW | change])))[0] == 400
    assert ask(address, LABELS, ["not", "an edit"])[0] == 400
    assert ask(address, "/recordings/0/zone", [[0, 0], [1, 1], [2, 2]])[0] == 400
    assert [path.name for path in shift.parent.iterdir()] == ["shift.csv"]


def test_a_token_is_required_once_it_is_set_and_a_taken_port_is_explained():
    routes = [Route("/", lambda request: PlainTextResponse("here"))]
    with serve(routes, token="secret") as address:
        assert ask(address)[0] == ask(address, "/?token=guess")[0] == 403
        assert ask(address, "/?token=secret") == (200, "here")
        with pytest.raises(RungwatchError, match="Cannot listen"), serve(routes, port=urlsplit(address).port):
            pass
