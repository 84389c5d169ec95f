import numpy as np
import pytest

from vidlex.core.cache import Cache, OptionalCache
from vidlex.core.errors import VidlexError
from vidlex.text.memo import remembered


def test_arrays_come_back_as_they_were_written(tmp_path):
    arrays = {"turned": np.arange(6, dtype=np.float16).reshape(2, 3).T, "none": np.empty((0, 4))}
    keys = [str(number) for number in range(2000)]  # more than one query takes
    Cache(tmp_path / "new/a.sqlite").write(dict.fromkeys(keys, arrays))
    cache = Cache(tmp_path / "new/a.sqlite")
    found = cache.read([*keys, "absent"])
    assert set(found) == set(keys)
    for name, array in arrays.items():
        np.testing.assert_array_equal(found["7"][name], array, strict=True)
    cache.keep_only(["7", "absent"])
    assert cache.stored() == {"7"}


def test_a_damaged_cache_is_named_unless_it_is_optional(tmp_path):
    path = tmp_path / "a.sqlite"
    path.write_text("not a database " * 100)
    with pytest.raises(VidlexError, match=r"a\.sqlite: .* safe to delete"):
        Cache(path).read(["key"])
    OptionalCache(path).write({"key": {"value": np.ones(1)}})
    assert OptionalCache(path).read(["key"]) == {}


def test_each_string_is_embedded_once(tmp_path):
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return np.array([[len(text)] for text in texts])

    cache = Cache(tmp_path / "a.sqlite")
    assert remembered(["a", "bb", "a"], embed, cache).tolist() == [[1], [2], [1]]
    assert remembered(["ccc", "bb"], embed, cache).tolist() == [[3], [2]]
    assert embedded == ["a", "bb", "ccc"]
