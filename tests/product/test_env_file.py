"""`.env`, as people type and save it."""

from pathlib import Path

import pytest

from fablewire.cli.console import load_settings
from fablewire.shared.settings import Settings


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(Settings.model_config, "env_file", ".env")


@pytest.fixture
def refusal(capsys):
    def refusal(text, encoding="utf-8"):
        Path(".env").write_text(text, encoding=encoding)
        with pytest.raises(SystemExit, match="1"):
            load_settings()
        return capsys.readouterr().err.strip()

    return refusal


@pytest.mark.parametrize(
    ("encoding", "where"), [("utf-16", ".env:1"), ("cp1252", ".env:2"), ("utf-16-le", ".env")]
)
def test_another_encoding_is_refused(refusal, encoding, where):
    name = "café" if encoding == "cp1252" else "cafe"
    said = refusal(f"# Mine\nFABLEWIRE_DATA_DIR={name}\n", encoding)
    assert said == f"{where}: this is not UTF-8 text. Save the file as UTF-8."


@pytest.mark.parametrize(
    "line",
    [
        "FABLEWIRE_API_KEY: hush",
        "FABLEWIRE_API_KEY:hush",
        "FABLEWIRE_API_KEY:hush==",
        "FABLEWIRE_API_KEY hush",
        'FABLEWIRE_API_KEY="hush',
        "set FABLEWIRE_API_KEY=hush",
        "$env:FABLEWIRE_API_KEY=hush",
    ],
)
def test_a_setting_that_would_be_lost_is_refused_at_its_line(refusal, line):
    said = refusal(f"FABLEWIRE_PREFETCH=1\n\n{line}\n")
    assert said == ".env:3: write this as FABLEWIRE_API_KEY=VALUE, and close any quotes."


def test_curly_quotes_do_not_become_part_of_a_value(refusal):
    said = refusal("FABLEWIRE_MODEL=“teller”")
    assert said == ".env:1: FABLEWIRE_MODEL is in curly quotes. Use straight ones, or none."


def test_a_wrong_value_names_its_setting(refusal):
    said = refusal("FABLEWIRE_MODEL_URL=localhost:11434")
    assert said == "FABLEWIRE_MODEL_URL: it must look like http://localhost:11434/v1."


def test_ordinary_forms_and_the_lines_of_other_programs_pass():
    lines = [
        "export FABLEWIRE_MODEL = 'teller'  # not FABLEWIRE_MODEL: other",
        "# FABLEWIRE_API_KEY: hush",
        "FABLEWIRE_PREFETCH",
        "THEIRS: yes",
        "GREETING=“FABLEWIRE_MODEL”",
        "fablewire_data_dir=café",
    ]
    Path(".env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    settings = load_settings()
    assert (settings.model, settings.api_key, settings.prefetch) == ("teller", None, 2)
    assert settings.data_dir == Path("café")


def test_a_tilde_is_the_home_folder():
    Path(".env").write_text("FABLEWIRE_DATA_DIR=~/tales")
    assert load_settings().data_dir == Path.home() / "tales"
    assert load_settings(data_dir=Path("~/other")).data_dir == Path.home() / "other"
