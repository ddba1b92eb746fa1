from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rayscope.errors import InputError
from rayscope.formats.patch import Edit, make_patch
from rayscope.formats.text import decode
from rayscope_samples import sample_path

CLASS = sample_path("Soldier.uc").read_bytes().decode()
ROWS = "t,x,y\n" + "123.4567,100.123,200.456\n" * 100_000
BONES = 'version 1\nnodes\n0 "root" -1\n1 "{}" 0\nend\nskeleton\ntime 0\n' + "1 0.0 1.5 0.0 0 0 0\n" * 40


def read(data, encoding=None):
    return decode(data, Path("a.uc"), encoding)


def appended(data, text, encoding=None):
    source = read(data, encoding)
    return make_patch(source, [Edit(len(source.text), len(source.text), text)], []).after


@settings(max_examples=25)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.sampled_from(["", CLASS]))
def test_utf_8_is_never_read_as_anything_else(text, before):
    data = (before + text).encode()
    assert read(data).text == read(data, "cp1251").text == before + text
    assert appended(data, "Hüfte") == data + "Hüfte".encode()


@pytest.mark.parametrize(
    "text",
    [
        CLASS + "// côté droit",
        CLASS + "\x1a",
        "\x1b[32mball\x1b[0m 1 2\n" * 9,
        "\x1b[32mTête\x1b[0m 1 2\n" * 9,
        "t,x\n1,2\n" + "\0" * 400,
        "a+AGE-b +AOk- ~{<:Ky2;S{#~}",
        "# coding: cp1251\nTête",
        ROWS + "Tête",
    ],
    ids=[
        "accents",
        "end of file mark",
        "colours",
        "coloured accents",
        "zeros after a crash",
        "like UTF-7",
        "declared",
        "late",
    ],
)
def test_utf_8_that_looks_like_something_else_stays_utf_8(text):
    assert read(text.encode()).text == text
    assert appended(text.encode(), "Hüfte") == (text + "Hüfte").encode()


@pytest.mark.parametrize("word", ["Tête", "Muñeca", "Côté", "Hüfte", "Cabeça", "Lår", "“head”"])
def test_one_western_word(word):
    for text in (CLASS.replace("head", word, 1), CLASS * 12 + word, BONES.format(word)):
        assert read(text.encode("cp1252")).text == text


def test_a_code_page_that_shows_only_after_megabytes_keeps_its_bytes():
    data = (ROWS + "Tête\n").encode("cp1252")
    assert appended(data, "1") == data + b"1"
    assert read(data, "cp1252").text.endswith("Tête\n")


def test_a_code_page_with_unreals_colour_codes():
    data = b'DeathString="\x1b\xff\x01\x01%k killed \x1b\x01\xff\x01%o"\n'
    assert appended(data, "Health=1") == data + b"Health=1"


def test_russian_comments_need_no_name():
    text = "// Зоны попадания, по одной на каждую часть тела\n" * 3 + CLASS
    assert read(text.encode("cp1251")).text == text


@pytest.mark.parametrize(
    ("word", "name"),
    [("Голова", "Windows-1251"), ("Ramię", "cp1250"), ("頭\\", "shift_jis"), ("头部", "GBK")],
)
def test_a_named_encoding_is_read_and_kept(word, name):
    data = (CLASS + word).encode(name)
    assert read(data, name).text == CLASS + word
    assert appended(data, word, name) == data + word.encode(name)
    assert appended(CLASS.encode(), word, name) == data
    assert read((CLASS + word).encode("utf-16"), name).text == CLASS + word


@pytest.mark.parametrize("name", ["klingon", "hex", "a\0"])
def test_an_unknown_encoding_is_named(name):
    with pytest.raises(InputError, match=f'"{name}" is not a known encoding'):
        read(b"plain", name)


def test_an_encoding_that_does_not_fit_names_the_line():
    with pytest.raises(InputError, match=r"a\.uc, line 3: this is not utf-8 text"):
        read("one\ntwo\nTête\n".encode("cp1252"), "utf-8")


def test_a_log_that_ends_in_half_a_letter():
    assert read("durée,x\n1,2\né".encode()[:-1]).text == "durée,x\n1,2\n"
