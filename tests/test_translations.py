"""Russian and Ukrainian are complete, compiled, and keep every placeholder, name and number."""

import re
from collections import Counter

import pytest
from tools import catalogues

from tutor.i18n import ngettext, set_language

each_language = pytest.mark.parametrize("code", catalogues.LOCALES)


@pytest.fixture(scope="module")
def wanted():
    return catalogues.template()


def pairs(code):
    for message in catalogues.read(code):
        for translation in catalogues.forms(message.string) if message.id else ():
            yield catalogues.forms(message.id)[-1], translation, message.context


@each_language
def test_every_string_is_translated_and_compiled(code, wanted):
    current = catalogues.updated(code, wanted)
    assert catalogues.untranslated(current) == [], "run tests/tools/catalogues.py, and translate these"
    compiled = (catalogues.LOCALES[code] / "tutor.mo").read_bytes()
    assert compiled == catalogues.compiled(current), "run tests/tools/catalogues.py"


@each_language
def test_placeholders_are_kept(code):
    holes = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[sr]")
    assert [t for english, t, _ in pairs(code) if set(holes.findall(english)) != set(holes.findall(t))] == []


@each_language
def test_a_lessons_claims_keep_their_numbers_and_names(code):
    def facts(text):
        ungrouped = re.sub(r"(?<=\d)[,\xa0 ](?=\d{3}\b(?![],]))", "", text)
        return Counter(re.findall(r"[A-Za-z]*\[[\d,]+\]|\d+(?:\.\d+)?", ungrouped))

    assert [
        t for english, t, context in pairs(code) if context == "lesson" and facts(english) - facts(t)
    ] == []


@each_language
def test_the_languages_are_not_mixed_up(code):
    foreign = "[іїєґ]" if code == "ru" else "[ыэъё]"
    assert [t for _, t, _ in pairs(code) if re.search(foreign, t.lower())] == []


@each_language
def test_plurals_have_three_forms(code):
    set_language(code)
    forms = {n: ngettext("{n} step a minute", "{n} steps a minute", n) for n in (1, 2, 5, 11, 21, 22)}
    assert len(set(forms.values())) == 3
    assert (forms[21], forms[22], forms[11]) == (forms[1], forms[2], forms[5])


@each_language
@pytest.mark.parametrize(
    "words",
    [["trace", "walkthrough"], ["train", "xor"], ["lessons"], ["trace"], ["train", "no-such.toml"], ["-h"]],
)
def test_commands_speak_the_language(command, code, words):
    _status, out, err = command(*words, "--lang", code)
    assert re.search("[а-я]{4}", out + err)
    assert not re.findall(r"\b(?:the|is|with|error|usage|epoch|of)\b", out + err)


@each_language
def test_the_tutors_own_working_is_marked_right_in_the_language(command, code, tmp_path):
    work = tmp_path / "work.txt"
    marks = []
    for language in ("en", code):
        options = ["--presentation", "2", "--lang", language]
        work.write_text(command("trace", "xor", *options)[1], encoding="utf-8")
        tally = command("check", "xor", str(work), *options)[1].splitlines()[-1]
        marks.append(re.findall(r"\d+", tally))
    assert marks == [["36"], ["36"]]
