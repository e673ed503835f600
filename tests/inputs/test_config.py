from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oddsbook.errors import InputError
from oddsbook.inputs.config import load_config
from oddsbook.stages import STAGES, load_stage

SAMPLE = '# Dés “spéciaux”\n[arcs]\nmax_per_die = 2\n[bm-buttons]\nroster = "équipe.csv"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_config_reads_the_same_from_any_editor(tmp_path, encoding, newline):
    (tmp_path / "équipe.csv").write_text("name,recipe\nZoë,(4) (6)\n", encoding, newline=newline)
    (tmp_path / "c.toml").write_text(SAMPLE, encoding, newline=newline)
    config = load_config(tmp_path / "c.toml")
    assert config["arcs"].max_per_die == 2
    assert [button.name for button in config["bm-buttons"].buttons] == ["Zoë"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[arcs]\nmax_per_dye = 2", "unknown key `max_per_dye`; the keys are max_per_die"),
        ("[arcs]\nmax_per_die = 11", "[arcs] max_per_die: expected a whole number from 1 to 10"),
        ("[sums]\nsides = [6, 1]", "sides item 2: expected a whole number from 2 to 1,000"),
        ("[sums]\nsides = []", "sides: expected a list of 1 to 100 items"),
        ("[sums.families.f]\ndice.d = [1]\nmax_per_die.d = 0", "families.f.max_per_die.d: exp"),
        ("[dnd.methods.m]\nscore = 3", "[dnd] methods.m.score: expected text"),
        ("[dnd.methods.m]\nrolls = 7", "methods.m: missing key `score`"),
        ("[dnd.methods.m]\nscore = '3d6'\nrols = 7", "methods.m: unknown key `rols`; the keys"),
        ("[bm-matchups]\npairings = 'all'", "pairings: expected a list"),
        ("[bm-matchups]\ngigabytes = 0", "expected a number above 0"),
        ("[arcs]\nmax_per_die = true", "expected a whole number"),
        ("[arc]", "did you mean arcs"),
        ("max_per_die = 2", "must stand under a stage"),
        ("[arcs", "not valid TOML"),
        ("[bm-buttons]\nroster = 3", "name of a file"),
    ],
)
def test_a_bad_config_names_its_fault(refused, tmp_path, text, cause):
    (tmp_path / "c.toml").write_text(text)
    assert cause in refused("build", "--config", tmp_path / "c.toml", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--max-per-die 11", "--max-per-die 11"),
        ("--max-dice -1", "--max-dice -1"),
        ("--max-sides 100", "--max-sides 100"),
        ("sums --max-per-die 2", "--max-per-die is for arcs"),
        ("sums --roster r.csv", "--roster is for bm-buttons"),
        ("sums --scheduler tcp://127.0.0.1:1", "only bm-matchups"),
        ("arks", "did you mean arcs"),
        ("--config missing.toml", "missing.toml"),
    ],
)
def test_a_bad_flag_names_its_fault(refused, tmp_path, line, cause):
    assert cause in refused("build", *line.split(), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


KEYS = [f"{name}.{key}" for name in STAGES for key in load_stage(name).settings.__struct_fields__]
VALUES = st.recursive(
    st.integers(-2, 200).map(str) | st.sampled_from(['"(6)"', '""', "nan", "0.5", "2020-01-01"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.builds("{{ {} = {} }}".format, st.sampled_from(["a", "dice", "score"]), inner)
    ),
)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary() | st.builds("{} = {}".format, st.sampled_from(KEYS), VALUES).map(str.encode))
def test_any_file_gives_settings_or_a_refusal(tmp_path, content):
    (tmp_path / "c.toml").write_bytes(content)
    with suppress(InputError):
        assert tuple(load_config(tmp_path / "c.toml")) == STAGES
