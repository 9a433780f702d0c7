import pytest

from helpers import cli, run
from stylecontent import InputError
from stylecontent.boards import ranking
from stylecontent.planning import plan_lineup, plan_run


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
    explicit = run(*words, "model.rank=null")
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


def test_another_dataset_is_named_in_the_title():
    record = run("experiment=fonts", "dataset=synthetic", "model=mean", outputs="outputs")
    assert record["config"]["experiment"] == "fonts on synthetic"
    (board,) = ranking.build(["outputs"], experiment="fonts").boards
    assert board.title.startswith("fonts on synthetic: ")
    assert run("experiment=synthetic", "dataset=synthetic")["config"]["experiment"] == "synthetic"


def test_every_step_of_a_chain_is_checked_against_the_codes_before_it():
    words = ["experiment=fonts", "model=mean", "outputs=none"]
    plan = plan_run([*words, "representation=pixel+distance,pca+distance"], multirun=True)
    works, fails = (job.skip for job in plan.jobs.values())
    assert works is None and '"distance" needs grey images' in fails


def test_a_chain_is_checked_once_and_not_when_it_has_run(work_done):
    words = ["experiment=synthetic", "model=mean", "representation=centre+double"]
    plan_run([*words, "seed=range(4)"], multirun=True)
    assert len(work_done()) == 1
    run(*words, outputs="outputs")
    work_done()
    plan_run(words, multirun=False)
    assert not work_done()
