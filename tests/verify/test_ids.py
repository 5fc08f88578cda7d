from lodemap_verify import ids


def test_an_id_is_enclosed_by_ever_wider_ones():
    test = "a.py::TestA::test_b[c::d]"
    assert list(ids.enclosing(test))[1:] == ["a.py::TestA::test_b", "a.py::TestA", "a.py"]


def test_a_title_may_start_or_end_with_a_colon():
    for group, title in ("urls", "://host"), ("urls:", "host"):
        test = ids.made_of("a.test.js", group, title)
        assert ids.is_among(test, {ids.made_of("a.test.js", group)})
        assert not ids.is_among(test, {ids.made_of("a.test.js", "url")})
