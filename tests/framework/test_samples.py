import numpy as np
import pytest

from stylecontent import InputError, Samples, archive
from stylecontent.digests import digest


@pytest.fixture
def samples(rng):
    factors = {"style": rng.choice(["s10", "s2", "S2"], 30), "content": rng.choice(4, 30)}
    return Samples(rng.normal(size=(30, 2, 3)), factors, {"angle": np.arange(30)})


def test_a_table_holds_cell_means_in_natural_order(samples):
    table = samples.table()
    assert table.styles.tolist() == ["S2", "s2", "s10"]
    for s, c in np.ndindex(table.counts.shape):
        rows = (samples.styles == table.styles[s]) & (samples.contents == table.contents[c])
        assert table.counts[s, c] == rows.sum()
        expected = samples.vectors[rows].mean(axis=0) if rows.any() else 0
        np.testing.assert_allclose(table.means[s, c], expected)


def test_a_query_keeps_only_what_is_named_and_shares_no_memory(samples):
    query = samples.query(np.arange(5), "style")
    assert list(query.factors) == ["style"] and not query.annotations
    assert query.values.base is None or not np.shares_memory(query.values.base, samples.values)


def test_naming_one_role_swaps_both(samples):
    swapped = samples.with_roles(style="content")
    np.testing.assert_array_equal(swapped.table().counts, samples.table().counts.T)


def test_labels_must_match_the_rows():
    with pytest.raises(InputError, match="one entry for each row"):
        Samples(np.zeros((3, 2)), {"style": ["a", "b"]})


def test_an_archive_gives_back_what_went_in(samples, tmp_path):
    ragged = np.array([np.arange(2.0), np.arange(3.0)], dtype=object)
    record = {
        "file": samples,
        3: (None, "x", [1.5, ragged]),
        "a/b": np.ones(1),
        "a": {"b": np.zeros(1)},
    }
    archive.save(tmp_path / "r.npz", record)
    assert digest(archive.load(tmp_path / "r.npz", lambda name: Samples)) == digest(record)


def test_digests_tell_content_apart_but_not_key_order():
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1})
    values = [1, 1.0, True, "1", [1], np.ones(1), np.ones((1, 1)), ["a", "b"], ["ab"], None]
    assert len(set(map(digest, values))) == len(values)


@pytest.mark.parametrize("gap", [None, np.nan])
def test_a_missing_label_does_not_become_a_class(gap):
    with pytest.raises(InputError, match='Row 1 has no label for "content"'):
        Samples(np.zeros((2, 1)), {"content": np.array(["a", gap], dtype=object)})
