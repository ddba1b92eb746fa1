import base64
import io
import json
import shutil
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from rayscope.scene.sharing.briefs import Brief, Evidence
from rayscope_samples import sample_path
from rayscope_ui.capture.markdown import markdown
from tests.hits.box_man import write_man
from tests.hits.test_audit_mesh import THICK_CALF, WAIST
from tests.pong.game import Game, play

pytestmark = pytest.mark.usefixtures("qapp")
HOSTILE = """<script>alert(1)</script><img src=x onerror="a()">&amp;'"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self.texts.append(data)

    def count(self, name):
        return sum(tag == name for tag, _ in self.tags)


def read_page(path):
    """Also checks what holds for every page."""
    text = path.read_text("utf-8")
    page = Page(text)
    assert not {tag for tag, _ in page.tags} & {"script", "link", "iframe", "object", "base", "form"}
    ids = {f"#{attrs.get('id')}" for _, attrs in page.tags}
    for _, attrs in page.tags:
        assert not any(name.startswith("on") for name in attrs)
        assert all(attrs[name].startswith("data:image/") for name in ("src", "srcset") if name in attrs)
        assert "href" not in attrs or attrs["href"] in ids
    assert "url(" not in text and "@import" not in text
    assert str(path.parent) not in text
    return page


@pytest.fixture
def faulty(tmp_path):
    log = play(Game(faults=(("rattle", 400), ("teleport", 1000))))
    (tmp_path / "game.csv").write_text(log.csv() + "oops,,\n0,1,\n")
    return tmp_path / "game.csv", log


def test_a_logs_page_has_each_finding_with_its_pictures_rows_and_basis(cli, faulty, tmp_path):
    path, log = faulty
    result = cli("report", path, "--limits", "0,300", "-o", tmp_path / "page.html", "--json")
    assert (result.exit_code, result.report["findings"]) == (0, 2)
    page = read_page(tmp_path / "page.html")
    assert (page.count("article"), page.count("svg")) == (2, 2 + 2 * 2)
    line = log.struck[1]
    assert f"game.csv, line {line:,}" in page.text
    assert f"{line} {' '.join(f'{round(value, 4):.10g}' for value in log.rows[line - 2][:3])}" in page.text
    for words in ("y = 0 and 300 (declared)", "Usual cause", "log both paddles", "skipped 2 rows"):
        assert words in page.text
    cli("report", path, "--limits", "0,300", "-o", tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "page.html").read_bytes()


def test_a_log_that_fits_no_model_is_not_called_sound(cli, tmp_path):
    (tmp_path / "still.csv").write_text("t,x,y\n" + "".join(f"{row / 60},5,5\n" for row in range(50)))
    cli("report", tmp_path / "still.csv", "-o", tmp_path / "page.html")
    text = read_page(tmp_path / "page.html").text
    assert "▲ 0 findings" in text and "the ball never moves" in text


def test_a_characters_page_has_its_tables_and_pictures_in_both_themes(cli, tmp_path):
    man = write_man(tmp_path, THICK_CALF, WAIST, {"idle": (0, 0), "stretch": (0, 8)})
    (scene := tmp_path / "scene.toml").write_text(
        f"""version = 1
rig.files = ["{man.name}"]

[[shots]]
name = {json.dumps(HOSTILE)}
origin = [900, 900, 900]
direction = [1, 0, 0]
expect = {{ damage = 5 }}

[balance]
weapons = [{{ name = "rifle", damage = 34 }}]
targets = [{{ type = "torso", shots = 1 }}]
"""
    )
    assert cli("report", scene, "-o", tmp_path / "page.html").exit_code == 0
    page = read_page(tmp_path / "page.html")
    findings = cli("audit", scene, "--all-clips", "--json").report["findings"]
    assert page.count("article") == len(findings) == 2
    for words in (
        "Zones",
        "Coverage",
        "Match with the mesh",
        "rifle 34",
        "Missed: rifle",
        HOSTILE,
        "expected 5",
    ):
        assert words in page.text
    corners = {}
    for tag, attrs in page.tags:
        if tag == "img":
            data = base64.b64decode(attrs["src"].partition(",")[2])
            corners.setdefault(attrs["class"], set()).add(
                Image.open(io.BytesIO(data)).convert("L").getpixel((1, 1)) > 128
            )
    assert corners == {"dark": {False}, "light": {True}}
    text = cli("report", scene, "--finding", "1").stdout
    assert text.startswith('### Gap: frame 1 of "stretch"') and "but no zone" in text


def test_nothing_of_a_har_but_the_balls_numbers_is_shared(cli, tmp_path):
    def frame(time, event, data):
        return {
            "type": "receive",
            "time": 1.7e9 + time,
            "opcode": 1,
            "data": f"42{json.dumps([event, data])}",
        }

    frames = [frame(0, "hello", {"token": "SECRET"})]
    for time, x, y, _ in play(Game(rows=600, faults=(("teleport", 300),))).rows:
        frames += [frame(time, "state", {"ball": {"x": x, "y": y}, "session": "SECRET", "SECRET": 987654321})]
        frames += [frame(time, "chat", {"text": "SECRET", "target_SECRET": 987654321})]
    request = {"url": "wss://SECRET.example/?t=SECRET", "cookies": [{"name": "id", "value": "SECRET"}]}
    har = {"log": {"version": "1.2", "entries": [{"request": request, "_webSocketMessages": frames}]}}
    (tmp_path / "browser.har").write_text(json.dumps(har, indent=1))
    out = tmp_path / "out"
    for name, more in (("page.html", ()), ("note.md", ()), ("case.toml", ("--finding", "1"))):
        assert cli("report", tmp_path / "browser.har", "-o", out / name, *more).exit_code == 0
    assert len(list(out.iterdir())) == 4
    for path in out.iterdir():
        assert not any(word in path.read_text("utf-8") for word in ("SECRET", "987654321", str(tmp_path)))
    moved = shutil.move(out, tmp_path / "another machine")
    (tmp_path / "browser.har").unlink()
    again = cli("analyze", moved / "case.toml", "--json").report
    assert [each["kind"] for each in again["findings"]] == ["teleport"]


@given(st.text("ab1 \\`*_[]()<>&|~#!-+.:/=\"'w;", min_size=1).map(str.strip).filter(bool))
def test_any_text_comes_out_of_markdown_as_it_went_in(text):
    evidence = Evidence(text, [text], [[text]])
    brief = Brief(title="T", place=text, message=text, cause=text, evidence=[evidence])
    page = Page(
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown([brief], [("N", text)]))
    )
    shown = [each.strip() for each in page.texts if each.strip()]
    intro = "What Rayscope's verdict rests on:"
    assert shown == [f"T: {text}", text, "Usual cause:", text, f"{text}:", text, text, intro, "N:", text]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("game.csv", "-o", "page.pdf"), "must end in .html"),
        (("game.csv", "-o", "case.toml"), "a case needs it"),
        (("game.csv", "--finding", "3"), "there is no finding 3: these files give 2 findings"),
        (("game.csv", "--finding", "0"), "there is no finding 0"),
        (("game.csv", "--clip", "walk"), "of a log or of a character"),
        (("gone.csv",), "gone.csv"),
        (("case_slice.csv", "--finding", "1", "-o", "case.toml"), "not written over"),
        ((sample_path("soldier"), "--finding", "1", "-o", "case.toml"), "cut from a log"),
        ((sample_path("rally"),), "no [log] table"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(cli, faulty, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy("game.csv", "case_slice.csv")
    result = cli("report", *arguments)
    assert (result.exit_code, cause in result.stderr) == (2, True), result.output
    assert sorted(path.name for path in tmp_path.iterdir()) == ["case_slice.csv", "game.csv"]
