import os

from lodemap_base.filesystem import as_listed


def test_a_path_is_spelled_as_its_folders_list_it(tmp_path, monkeypatch):
    (real := tmp_path / "Shop" / "Caf\u00e9").mkdir(parents=True)
    typed = str(tmp_path / "shop" / "cafe\u0301")
    if not os.path.exists(typed):
        assert as_listed(typed) == typed
        # What a volume that ignores case and normal forms does.
        lstat, same = os.lstat, {"shop": "Shop", "cafe\u0301": "Caf\u00e9"}

        def forgiving(path):
            folder, name = os.path.split(path)
            return lstat(os.path.join(folder, same.get(name, name)))

        monkeypatch.setattr(os, "lstat", forgiving)
    assert as_listed(typed) == str(real)
