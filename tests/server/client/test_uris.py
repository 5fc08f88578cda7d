import pytest

from lodemap_server.client import uris


@pytest.mark.parametrize(
    "uri", ["file:///c%3A/a/b c", "file:///C:/a/b%20c", "file://C:\\a\\b c", "file:/c:/a/b c"]
)
def test_a_windows_file_has_one_path_however_it_is_spelled(uri):
    assert uris.to_path(uri, windows=True) == "C:\\a\\b c"


@pytest.mark.parametrize(
    "uri", ["untitled:1", "git:/a.py", "file://elsewhere/a.py", "file:", "file:///a%00"]
)
def test_what_is_no_local_file(uri):
    assert uris.to_path(uri, windows=False) is None


@pytest.mark.parametrize("path", ["/a/数据 b#c?.py", "/a/100%.py", "/c:/a"])
def test_a_path_survives_the_round_trip(path):
    assert uris.to_path(uris.from_path(path, windows=False), windows=False) == path
