import contextlib
import sqlite3

import pytest

from lodemap_base import sqlite


@pytest.mark.parametrize("name", ["a b", "100%25", "what?mode=ro#x", "数据"])
def test_a_path_is_no_uri(tmp_path, name):
    with contextlib.closing(sqlite.connect(path := tmp_path / name / "a.db", 1)) as db:
        sqlite.ensure_schema(db, "CREATE TABLE t (n);", 1)
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]


def test_only_the_default_mode_makes_a_file(tmp_path):
    for mode in "ro", "rw":
        with pytest.raises(sqlite3.OperationalError):
            sqlite.connect(tmp_path / "a.db", 1, mode)
    assert not list(tmp_path.iterdir())


def test_a_newer_format_is_left_alone():
    with contextlib.closing(sqlite.in_memory()) as db:
        sqlite.ensure_schema(db, "CREATE TABLE t (n);", 2)
        with pytest.raises(sqlite.NewerFormat):
            sqlite.ensure_schema(db, "DROP TABLE t;", 1)
        assert sqlite.format_of(db) == 2 and db.execute("SELECT * FROM t").fetchall() == []
