"""What Windows's file systems do differently."""

import os
import threading

from lodemap_base.stamps import stamp_at, stamp_of


def test_a_file_has_one_stamp_by_its_name_and_when_it_is_open(tmp_path):
    path = tmp_path / "a.py"
    path.write_text("x = 1")
    os.utime(path, (1e9, 1e9))
    with path.open() as file:
        assert stamp_of(os.fstat(file.fileno())) == stamp_at(str(path))


def test_an_edit_waits_for_a_program_that_is_reading_the_file(project):
    path = project.write({"a.py": "def f():\n    return 1\n"}).root / "a.py"
    project.answer("index")
    with path.open() as reader:

        def close_once_the_edit_is_under_way():
            while len(os.listdir(project.root)) == 1 and not reader.closed:
                pass
            threading.Timer(0.3, reader.close).start()

        threading.Thread(target=close_once_the_edit_is_under_way).start()
        project.ask("edit", edits=[{"target": "f", "old": "1", "new": "2"}])
    assert path.read_text() == "def f():\n    return 2\n"


def test_nothing_is_written_to_a_device_a_stream_or_another_drive(project):
    project.write({"a.py": "x = 1\n"})
    for name in "nul", "src/CON.py", "lib.py:hidden.py", "b.py.":
        refusal = project.refusal("edit", edits=[{"target": name, "place": "create", "body": "x"}])
        assert "Windows does not allow" in refusal
    project.ask("maintain", action="snapshot")
    refusal = project.refusal("maintain", action="restore", id=1, paths=["Q:/a.py"])
    assert "not a path inside the root" in refusal
    assert os.listdir(project.root) == ["a.py"]
