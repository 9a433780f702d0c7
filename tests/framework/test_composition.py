import pytest
from hydra.types import RunMode
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from helpers import cli, run
from stylecontent import InputError
from stylecontent.composition import composer
from stylecontent.grid import Grid, respell
from stylecontent.planning import plan_lineup, plan_run

KEYS = ["seed", "model.rank", "model.select", "model.select.rank", "dataset.noise", "task.withhold"]
KEYS += ["task.withhold.0", "extra", "extra.deep", "lineup.best", "dataset", "model.nope"]
VALUES = [
    "3",
    "0.5",
    "null",
    "abc",
    "'a,b'",
    "[1,2]",
    "[]",
    "{rank:[1]}",
    "{noise:2}",
    "${seed}",
    "???",
]
LINES = st.one_of(
    st.builds(
        "{}{}={}".format,
        st.sampled_from(["", "", "", "+", "++", "~"]),
        st.sampled_from(KEYS),
        st.sampled_from(VALUES),
    ),
    st.sampled_from(
        ["model=asymmetric", "~seed", "~model.rank", "seed=4", "model.rank=2", "++extra=1"]
    ),
)


@settings(max_examples=80, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(LINES, max_size=3, unique_by=lambda line: respell(line).partition("=")[0]))
def test_the_shortcut_composes_what_hydra_does(lines):
    lines = ["experiment=synthetic", *map(respell, lines)]
    with composer() as hydra:
        (assignments,) = Grid(lines, hydra.loader)
        try:
            composed = hydra.loader.load_configuration("config", lines, RunMode.RUN)
        except Exception:
            with pytest.raises(InputError):
                hydra.unresolved(assignments)
            return
        expected = OmegaConf.to_container(composed) | {"experiment": "synthetic"}
        del expected["hydra"]
        assert hydra.unresolved(assignments) == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("model=regularised", 'no model "regularised". Did you mean "regularized"'),
        ("representation=pixel+colomb", 'Did you mean "coulomb"'),
        ("experiment=synthetc", 'Did you mean "synthetic"'),
        ("model.rnak=3", 'model.rnak is not a parameter.* Did you mean "rank"'),
        ("+model.rnak=3", 'model.rnak is not a parameter.* Did you mean "rank"'),
        ("model.select.rnak=[1]", 'select.rnak is not a parameter.* Did you mean "rank"'),
        ("+sede=3", 'Did you mean "seed"'),
        ("model.rank=high", "model.rank=high is not valid. Use a whole number"),
        ("model.rank=2.5", "not valid"),
        ("model.rank=true", "not valid"),
        ("workers=0", "at least 1"),
        ("seed=-1", "at least 0"),
        ("model.rank=80", "more than the 8 .* Use 8 or fewer"),
        ("model=idle", "cannot do extrapolation. These can: .*asymmetric"),
        ("representation=coulomb", "needs grey images"),
        ("task.metric=rmes", 'Did you mean "rmse"'),
        ("task.style=stile", 'Did you mean "style"'),
        ("dataset=stored", "dataset.path has no default"),
        ("model.rank=${nowhere}", "nowhere"),
        ("seed=1,2", "Add -m"),
        ("dataset.path=a(b", "Quote"),
        ("~dataset", "dataset"),
    ],
)
def test_bad_input_is_refused_in_a_line_or_two(words, message):
    with pytest.raises(InputError, match=message) as caught:
        plan_run(["experiment=synthetic", words], multirun=False)
    assert len(str(caught.value).splitlines()) <= 2


def test_the_command_shows_no_traceback_and_writes_nothing(tmp_path):
    done = cli("run", "-m", "experiment=synthetic", "model.rank=2,0,3")
    assert done.returncode == 2
    assert done.stderr.startswith("Error: model.rank=0") and len(done.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "count"),
    [
        (["seed=range(3)", "model.rank=1,2"], 6),
        (["model=glob(*symmetric)"], 2),
        (["dataset.noise=range(0,0.3,0.1)"], 3),
        (["task.withhold=[c1],[c2,c3]"], 2),
        (["model.rank=choice(1,2)"], 2),
        (["seed=0,0"], 1),
    ],
)
def test_sweeps_follow_hydras_grammar(words, count):
    assert len(plan_run(["+experiment=synthetic", *words], multirun=True).jobs) == count


def test_an_experiment_file_may_hold_the_sweep(tmp_path, monkeypatch):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/grid.yaml").write_text(
        "# @package _global_\ndefaults: [synthetic]\n"
        "hydra: {mode: MULTIRUN, sweeper: {params: {seed: 'range(3)', model.rank: '1,2'}}}"
    )
    monkeypatch.setenv("STYLECONTENT_CONF", str(tmp_path))
    assert len(plan_run(["experiment=grid"], multirun=False).jobs) == 6
    assert len(plan_run(["experiment=grid", "seed=0"], multirun=True).jobs) == 2


def test_a_huge_grid_is_refused_before_it_is_expanded():
    with pytest.raises(InputError, match="raise the limit with max_jobs=2000000000000"):
        plan_run(["experiment=synthetic", "seed=range(1000000000000)", "model.rank=1,2"], True)


def test_lineup_entries_are_their_own_grids():
    entries = ["lineup.ranks=['model=asymmetric','model.rank=1,2,3']", "seed=0,1"]
    assert len(plan_lineup(["experiment=synthetic", *entries], ["ranks", "mean"]).jobs) == 8


def test_select_picks_the_true_rank_unless_a_value_is_given():
    words = ["experiment=synthetic", "model=asymmetric", "model.select.rank=[1,3,80]"]
    assert [fit["selected"] for fit in run(*words)["fits"]] == [{"model.rank": 3}] * 5
    explicit = run(*words, "model.rank=0.95")
    assert explicit["config"]["model"]["select"] == {}
    assert explicit["id"] == run(*words[:2])["id"]


def test_representations_chain_and_select():
    plain = run("experiment=synthetic", "model=mean")
    words = ["representation=double+centre", "representation.centre.select.share=[0.5,1]"]
    chained = run("experiment=synthetic", "model=mean", *words)
    assert chained["metrics"] == pytest.approx(plain["metrics"])
    assert "representation.centre.share" in chained["fits"][0]["selected"]


def test_users_have_their_own_experiments_and_presets(tmp_path):
    for group in ("experiment", "model"):
        (tmp_path / "mine" / group).mkdir(parents=True)
    (tmp_path / "mine/model/small.yaml").write_text("defaults: [asymmetric, _self_]\nrank: 2\n")
    (tmp_path / "mine/experiment/own.yaml").write_text(
        "# @package _global_\n"
        "defaults:\n  - override /dataset: synthetic\n  - override /model: small\n"
    )
    shown = cli("run", "--config-dir", "mine", "experiment=own", "--cfg", "job")
    assert "name: asymmetric" in shown.stdout and "rank: 2" in shown.stdout, shown.stderr
    assert cli("run", "--config-dir", "mine", "experiment=own", "tracking=false").returncode == 0


def test_a_dict_is_merged_into_the_chosen_model():
    model = run("experiment=synthetic", "model=asymmetric", "model={rank:3}")["config"]["model"]
    assert (model["name"], model["rank"]) == ("asymmetric", 3)
