import asyncio
import http.client
import io
import json
import logging
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from processes import service, until
from prometheus_client.parser import text_string_to_metric_families
from samples import WRITERS, sample, turns

from dialact.serving.app import create_app
from dialact.serving.guard import Limits
from dialact.serving.work import Work

HELLO = {"turns": [{"speaker": "A", "text": "Hello, Rumpelstiltskin."}]}
JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with service(tmp_path_factory.mktemp("service"), "--max-mb", 0.2) as client:
        yield client


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and s.labels == labels)


def test_turns_keep_their_other_fields_and_can_be_linked_searched_and_compared(client):
    turns = [
        {"speaker": "A", "text": "Where is it?", "id": 1},
        {"speaker": "B", "text": "It is in the hall. Will it cost more?", "id": "m2"},
    ]
    segments = client.post("/v1/tag", json={"turns": turns, "links": True}).json()["segments"]
    assert [(s["id"], s["responds_to"]) for s in segments] == [(1, None), ("m2", 0), ("m2", None)]
    again = client.post("/v1/tag", json={"turns": segments, "links": True}).json()["segments"]
    assert again == segments
    coded = [{"conversation": "c", "turns": [turn | {"act": "ASK"} for turn in turns]}]
    rows = client.post("/v1/find", json={"conversations": coded, "act": ["ASK"]}).json()["rows"]
    assert len(rows) == 2
    talks = [{"conversation": str(n), "turns": turns[: 1 + n % 2], "arm": n % 2} for n in range(4)]
    asked = {"conversations": talks[1:2], "unanswered": True}
    [row] = client.post("/v1/find", json=asked).json()["rows"]
    assert (row["text"], row["id"], row["arm"]) == ("Will it cost more?", "m2", 1)
    asked = {"conversations": talks, "by": "arm", "outcome": ["any_question"], "per": "turn"}
    [row] = client.post("/v1/compare", json=asked).json()["rows"]
    assert (row["group"], row["mean"], row["other_mean"], row["per"]) == ("0", 1, 1, "turn")
    assert client.post("/v1/compare", json=asked | {"by": "none"}).status_code == 422


def half_sent(client):
    """A request that holds its place until the function that is returned sends the rest."""
    before = metric(client, "dialact_open_requests")
    body = json.dumps(HELLO).encode()
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port)
    connection.request("POST", "/v1/tag", body[:5], JSON | {"content-length": str(len(body))})
    until(lambda: metric(client, "dialact_open_requests") > before)

    def finish():
        connection.send(body[5:])
        return json.load(connection.getresponse())

    return finish


def test_sixteen_parallel_clients_get_the_commands_answers(client, cli):
    calls = {f"c{n}": [t._asdict() for t in turns(1 + n)[n % 4 :]] for n in range(16)}
    lines = (json.dumps(turn | {"conversation": id}) for id in calls for turn in calls[id])
    wanted = cli("tag", "--format", "jsonl", stdin="\n".join(lines)).records

    def ask(id):
        return client.post("/v1/tag", json={"turns": calls[id], "conversation": id}).json()

    words = metric(client, "dialact_words_total")
    with ThreadPoolExecutor(16) as pool:
        assert [s for answer in pool.map(ask, calls) for s in answer["segments"]] == wanted
    said = sum(len(record["text"].split()) for record in wanted)
    assert metric(client, "dialact_words_total") == words + said
    assert metric(client, "dialact_requests_total", route="/v1/tag", status="200") >= 16


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_in_any_format_gets_the_commands_answer(client, cli, name):
    Path(name).write_bytes(sample(name))
    wanted = cli("tag", name, "--format", "jsonl", "--tagset", "mrda", "--keep-segments").records
    settings = {"tagset": "mrda", "keep_segments": True}
    answer = client.post("/v1/tag/file", params=settings, files={"file": (name, sample(name))})
    assert answer.json()["segments"] == wanted


def test_a_files_overrides_warnings_and_words(client):
    content = "a,b,start,end\nAnn,Un café?,1,3\n".encode("cp1252")
    settings = {"column": ["speaker=a", "text=b"], "words": True}
    answer = client.post("/v1/tag/file", params=settings, files={"file": ("x.csv", content)}).json()
    words = [word for segment in answer["segments"] for word in segment["words"]]
    assert [word["text"] for word in words] == ["Un", "café?"]
    assert (words[0]["start"], words[1]["end"]) == (1, 3)
    assert "windows-1252" in answer["warnings"][0]


def test_an_uploads_name_reads_nothing_from_the_disk(client, tmp_path):
    (tmp_path / "a.rttm").write_text("SPEAKER a 1 0.0 1.0 <NA> <NA> Private <NA> <NA>\n")
    (tmp_path / "utterances.jsonl").write_text('{"speaker": "Private", "text": "Hi."}')
    content = b"a 1 0.00 0.25 tea\na 1 0.50 0.25 rain\n"
    for name, query in ((tmp_path / "a.ctm", ""), (tmp_path, "?input_format=convokit")):
        answer = client.post(f"/v1/tag/file{query}", files={"file": (str(name), content)})
        assert answer.status_code < 500 and "Private" not in answer.text


def swollen():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", b" " * 3_000_000)
    return data.getvalue()


def turn(**fields):
    return {"content": json.dumps({"turns": [HELLO["turns"][0] | fields]}), "headers": JSON}


@pytest.mark.parametrize(
    ("route", "request_", "status", "phrase"),
    [
        ("tag", {"content": b'{"turns": [', "headers": JSON}, 422, "not valid JSON"),
        ("tag", {"content": b"[" * 100_000, "headers": JSON}, 400, "parsing"),
        ("tag", {"content": b'"\xff"', "headers": JSON}, 400, "parsing"),
        ("tag", {"data": {"a": "b"}}, 422, "application/json"),
        ("tag", {}, 422, "turns"),
        ("tag", {"json": {"turns": []}}, 422, "no words"),
        ("tag", {"json": {"turns": [{"text": "Rumpelstiltskin"}]}}, 422, "turns[0].speaker"),
        ("tag", turn(text=None), 422, "turns[0].text"),
        ("tag", turn(start=float("nan")), 422, "turns[0].start"),
        ("tag", turn(start=2, end=1), 422, 'turns[0]: "end"'),
        ("tag", {"json": HELLO | {"tagset": "nope"}}, 422, "swda, mrda"),
        ("tag", {"json": HELLO | {"tag_set": "mrda"}}, 422, "tag_set"),
        ("tag?tagset=mrda", {"json": HELLO}, 422, "JSON body"),
        ("tag", {"content": b" " * 5_000_000}, 413, "0.2 MB"),
        ("tag", {"content": iter([b" " * 100_000] * 3)}, 413, "0.2 MB"),
        ("tag/file", {"content": b"A: Rumpelstiltskin"}, 422, "file=@"),
        ("tag/file", {"files": {"file": ("a.csv", b"")}}, 422, "a.csv: it is empty"),
        ("tag/file", {"files": {"file": ("a.json", b"{Rumpelstiltskin")}}, 422, "a.json, line 1"),
        ("tag/file", {"files": {"file": ("a.docx", swollen())}}, 422, "unpacks"),
        ("tag/file", {"files": {"file": b"A: hi"}, "data": {"tagset": "mrda"}}, 422, "query"),
        ("Rumpelstiltskin?Rumpelstiltskin", {}, 404, "Not Found"),
    ],
)
def test_a_bad_request_gets_its_status_and_a_message(client, route, request_, status, phrase):
    answer = client.post(f"/v1/{route}", **request_)
    assert answer.status_code == status and phrase in answer.json()["detail"]
    assert client.post("/v1/tag", json=HELLO).status_code == 200
    assert "Rumpelstiltskin" not in client.log.read_text() + client.get("/metrics").text


def test_tag_sets_health_and_openapi(client):
    first, *others = client.get("/v1/tagsets").json()["tagsets"]
    assert (first["name"], len(first["tags"]), len(others)) == ("general", 22, 6)
    assert all(tag["definition"] for tagset in (first, *others) for tag in tagset["tags"])
    assert client.get("/health").json()["status"] == "ok"
    schema = client.get("/openapi.json").json()
    [segment, *_] = client.post("/v1/tag", json=HELLO).json()["segments"]
    assert list(segment) == schema["components"]["schemas"]["Segment"]["required"]
    assert {"413", "503"} <= schema["paths"]["/v1/tag"]["post"]["responses"].keys()


def test_the_api_key(tmp_path, tiny_model, monkeypatch):
    monkeypatch.setenv("DIALACT_API_KEY", "sesame")
    with service(tmp_path, "--model", tiny_model) as client:
        for headers in ({}, {"authorization": "Bearer sesam"}, {"x-api-key": b"\xe9"}):
            answer = client.post("/v1/tag", json=HELLO, headers=headers)
            assert answer.status_code == 401 and "API key" in answer.json()["detail"]
        for headers in ({"authorization": "Bearer sesame"}, {"x-api-key": "sesame"}):
            assert client.post("/v1/tag", json=HELLO, headers=headers).status_code == 200
        statuses = [client.get(path).status_code for path in ("/health", "/metrics", "/v1/tagsets")]
        assert statuses == [200, 401, 401]


def test_a_full_queue_refuses_and_sigterm_lets_running_requests_finish(tmp_path, tiny_model):
    with service(tmp_path, "--model", tiny_model, "--threads", 1, "--queue", 1) as client:
        waiting = [half_sent(client) for _ in range(3)]
        refused = client.post("/v1/tag", json=HELLO)
        assert refused.status_code == 503 and int(refused.headers["retry-after"]) > 0
        assert client.get("/health").status_code == 200
        wanted = waiting.pop()()
        assert client.post("/v1/tag", json=HELLO).json() == wanted

        def closed():
            try:
                client.get("/health")
            except httpx.TransportError:
                return True

        client.process.send_signal(signal.SIGTERM)
        until(closed)
        assert [finish() for finish in waiting] == [wanted, wanted]
        assert client.process.wait(30) == 0


def in_process(model, **request):
    app = create_app(model, 1, Limits(None, 1000, 1, 0, upload_seconds=0.1))
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://service")
    return asyncio.run(client.post("/v1/tag", **request))


def test_a_fault_is_logged_without_the_text(tiny_model, monkeypatch, caplog):
    monkeypatch.setattr(Work, "turns", lambda self, request: int(request.turns[0].text))
    with caplog.at_level(logging.INFO):
        assert in_process(tiny_model, json=HELLO).status_code == 500
    assert "ValueError" in caplog.text and "Rumpelstiltskin" not in caplog.text


def test_a_stalled_upload_loses_its_place(tiny_model):
    async def stalled():
        yield b"{"
        await asyncio.sleep(60)

    assert in_process(tiny_model, content=stalled()).status_code == 408


def test_starts_that_are_refused(cli, client):
    cli("serve", "--api-key", "").assert_refused("API key")
    cli("serve", "--max-mb", 0).assert_refused("--max-mb")
    cli("serve", "--model", "nowhere").assert_refused("nowhere")
    cli("serve", "--port", client.base_url.port).assert_refused("cannot listen", "--port")
