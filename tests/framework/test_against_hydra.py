"""Our configs and sweeps against stock Hydra's, on seeded random commands."""

import json
import random

import pytest
from hydra import compose, initialize_config_dir
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf

from stylecontent import InputError, configs
from stylecontent.composition import composer
from stylecontent.grid import Grid, by_section, quoted, respell
from stylecontent.planning import plan_lineup, plan_run, single_config

KEYS = "seed model.label model.value model.select dataset.noise task.withhold task.withhold.0"
KEYS += " lineup.best lineup.best.0 dataset task.style model.nope model.label.deep"
VALUES = [
    *("3", "-0.5", "1e-3", "1_000", "inf", "null", "true", "abc", "", "a b", "???"),
    *("'a,b'", '"3"', "'it\\'s'", "a\\,b", "a\\=b\\\\", "'é'", "'\\${seed}'", "'${'"),
    *("[1,2]", "[]", "[[a],{b:'c,d'}]", "[${seed}]", "{value:[1]}", "{noise:2}", "{}"),
    *("${seed}", "x${dataset.styles}", "${.name}", "${model}", "'${oc.select:task.no,7}'"),
    *("str(1)", "int(2.5)", "float(1)", "sort([2,1])", "'${hydra:runtime.choices.task}'"),
]
GROUPS = [
    *("model=asymmetric", "model=regularized_paper", "+model=mean", "++model=mean", "~model"),
    *("~model=trial", "~model=mean", "model=[trial,mean]", "model=null", "~dataset"),
    *("+model@lineup.best=mean", "model@model=mean", "model@other=mean", "+dataset@task=stored"),
    *("site=far", "~site", "site=nowhere", "representation=double+centre", "~seed", "~model.label"),
]
SWEEPS = [
    *("1,2", "choice(a,'b,c')", "[1],[2,3]", "null,a\\,b", "str(1,2)", "${seed},x", "range(3)"),
    *("range(5,0,-2)", "range(0,0.2,0.1)", "range(0,0.9,0.3)", "float(range(2))", "range(2,2)"),
    *("sort(3,1,2)", "sort(range(0,1,0.25),reverse=true)", "tag(log,choice(1,2))", "4"),
]


@pytest.fixture(autouse=True)
def own_group(tmp_path, monkeypatch):
    """The experiment `own` has a config group of the user's, which sets a value of the root."""
    files = {
        "experiment/own": "defaults: [synthetic, /site: near, override /model: trial]",
        "experiment/headless": "seed: 1",
        "experiment/cited": "defaults: [synthetic, _self_]\ndataset: {noise: '${seed}'}\n"
        "references: [{name: a, value: 1, source: b}]",
        "experiment/counted": "defaults: [own]\nn: 5\n"
        "hydra: {sweeper: {params: {model.label: 'range(${n})'}}}",
        "site/near": "seed: 1",
        "site/far": "seed: 2",
    }
    for name, text in files.items():
        file = tmp_path / "conf" / f"{name}.yaml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text if "headless" in name else f"# @package _global_\n{text}")
    monkeypatch.setenv("STYLECONTENT_CONF", str(tmp_path / "conf"))


def stock(lines):
    """What a plain Hydra application is given, or None if Hydra refuses."""
    try:
        with initialize_config_dir(str(configs.CONF), "stylecontent", version_base="1.3"):
            config = compose("config", lines, return_hydra_config=True)
        HydraConfig.instance().set_config(config)
        job = OmegaConf.masked_copy(config, [key for key in config if key != "hydra"])
        return json.loads(json.dumps(OmegaConf.to_container(job, resolve=True)))
    except Exception:
        return None
    finally:
        HydraConfig.instance().cfg = None


def random_override(draw):
    if draw.random() < 0.25:
        return draw.choice(GROUPS)
    prefix = draw.choice(["", "", "", "", "++", "++", "+", "~"])
    return respell(f"{prefix}{draw.choice(KEYS.split())}={draw.choice(VALUES)}")


def test_every_form_of_override_gives_hydras_config_or_is_refused_as_there():
    draw = random.Random(0)
    commands = [[line] for line in GROUPS] + [[f"model.label={value}"] for value in VALUES]
    for _ in range(40):
        lines = [random_override(draw) for _ in range(draw.randint(1, 3))]
        commands.append(list({line.partition("=")[0]: line for line in lines}.values()))
    commands = [["experiment=own", *lines] for lines in commands]
    expected = list(map(stock, commands))
    assert sum(config is not None for config in expected) > len(commands) / 3
    with composer() as hydra:
        for lines, config in zip(commands, expected, strict=True):
            try:
                found = hydra.resolved(Grid(lines, hydra.loader).first())
                del found["experiment"]
            except InputError:
                found = None
            assert found == config, lines


def test_a_sweep_has_the_jobs_of_hydras_sweeper():
    draw = random.Random(0)
    with composer() as hydra:
        parser = OverridesParser.create(hydra.loader)
        for _ in range(60):
            keys = draw.sample(["a", "+b.c", "++d", "e@f"], draw.randint(1, 3))
            lines = [f"{key}={draw.choice(SWEEPS)}" for key in keys]
            lines += draw.choice([[], ["model=glob(*symmetric,exclude=a*)"], ["~g"]])
            (batch,) = BasicSweeper.split_arguments(parser.parse_overrides(lines), None)
            expected = [[o.value() for o in parser.parse_overrides(job)] for job in batch]
            grid = Grid(lines, hydra.loader)
            assert repr([[a.value for a in job] for job in grid]) == repr(expected), lines
            assert grid.size() == len(expected), lines


def test_ranges_of_floats_are_counted_as_hydra_lists_them():
    for start in (0, 0.1, -0.3):
        for step in (0.1, 0.3, 0.05, -0.1):
            for count in range(12):
                grid = Grid([f"a=range({start},{round(start + count * step, 3)},{step})"])
                assert grid.size() == len(list(grid))


def test_a_shuffled_sweep_has_every_value_once():
    for sweep in ("shuffle(range(30))", f"shuffle({','.join(map(str, range(30)))})"):
        values = [a.value for (a,) in Grid([f"seed={sweep}"])]
        assert values != sorted(values) == list(range(30))


def labels(*words):
    plan = plan_run(["experiment=own", *words], multirun=True)
    return [json.loads(job.config)["model"]["label"] for job in plan.jobs.values()]


def test_a_swept_key_of_ones_own_can_be_referred_to():
    assert labels("+n=1,2", "model.label=x${n}") == ["x1", "x2"]
    assert labels("experiment=counted", "++n=2") == ["0", "1"]


def test_all_jobs_share_one_value_of_now():
    assert len(set(labels("seed=range(3)", "model.label='${now:%f}'"))) == 1


def test_the_launchers_settings_see_plain_values():
    words = ["hydra/launcher=submitit_slurm", "hydra.launcher.cpus_per_task=${workers}"]
    assert plan_run(["experiment=own", *words, "workers=3"], True).hydra.launcher.cpus_per_task == 3


def test_the_last_of_several_overrides_wins_and_dicts_merge():
    assert labels("model.label=a", "++model.label=b", "model.label=c") == ["c"]
    assert labels("model=trial", "model={label:a},{label:b}", "model={value:1}") == ["a", "b"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("seed=interval(0,1)", "needs a sweeper that samples"),
        ("seed=range(0,inf)", "never ends"),
        ("seed=range(0,3,0)", "never ends"),
        ("seed=shuffle(range(1000000000000))", "raise the limit"),
        ("seed=1,2 outputs=run${seed}", "outputs holds for a whole command"),
        ("experiment=headless", "# @package _global_"),
        ("model.label=${hydra:job.num}", "job.num} has no value"),
        ("+s=1 model.label=${seed}", "s is not a setting"),
    ],
)
def test_what_cannot_be_done_as_in_hydra_is_refused(words, message):
    with pytest.raises(InputError, match=message):
        plan_run(["experiment=own", *words.split()], multirun=True)


def test_an_entry_cannot_change_the_launcher():
    with pytest.raises(InputError, match="Set it for the whole command"):
        plan_lineup(["experiment=own", "lineup.mean=['hydra/launcher=joblib']"])


def test_env_set_reaches_the_job(sweep, tmp_path):
    sweep("model.value=1", f"+{quoted('hydra.job.env_set.TRIALS_LOG', tmp_path / 'set')}")
    assert "fit 1" in (tmp_path / "set").read_text()


def test_an_experiments_own_interpolation_leaves_its_references_comparable():
    assert "differs" not in single_config(["experiment=cited"])["references"][0]
    assert "differs" in single_config(["experiment=cited", "dataset.noise=1"])["references"][0]


def test_overrides_of_a_stored_config_follow_the_grammar_too():
    lines = [quoted("task.a", "${b}"), "task.c=${task.d.e}", "task.d=1", "task.d.e=2"]
    assert by_section(lines, ["task"]) == {"task": {"a": "${b}", "c": 2, "d": {"e": 2}}}
    with pytest.raises(InputError, match="cannot be set here"):
        by_section(["~task.metric=iou"], ["task"])
