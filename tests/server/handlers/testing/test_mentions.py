"""Where a changed symbol's name stands in text, `impact` says so and follows it to the tests."""

from tests.support.sample_projects import chosen, replace

SHOP = {
    "prices.py": "def net_price():\n    return 1\ndef total():\n    return net_price()\n",
    "pages.py": 'def page():\n    return render("bill.html")\n',
    "jobs.py": 'def nightly():\n    return enqueue("prices.net_price")\n',
    "templates/bill.html": "<p>{{ prices.net_price }}</p>\n",
    "README.md": "See net_price.\n",
    "test_shop.py": """\
        import jobs, pages, prices
        def test_total(): prices.total()
        def test_page(): pages.page()
        def test_job(): jobs.nightly()
        def test_patched(): patch("prices.net_price")
        def test_other(): pass  # net_price
        """,
}


def test_they_are_counted_and_select_tests(project):
    replace(project.write(SHOP).commit(), "prices.py", "1", "2")
    answer = project.answer("impact")
    assert answer.mention_reasons == {"in a string": 2, "in a template": 1}
    assert {(each.path, each.line) for each in answer.mentions} == {
        ("jobs.py", 2),
        ("templates/bill.html", 1),
        ("test_shop.py", 5),
    }
    assert chosen(project)[1] == {"test_total", "test_page", "test_job", "test_patched"}
    head = "possible uses in text: 3 (2 in a string, 1 in a template); `references` with `possible`"
    assert head in project.ask("impact", limit=1)
    assert "in text" not in project.ask("impact", targets="nightly")


def test_a_removed_symbol_is_followed_into_strings(project):
    replace(project.write(SHOP).commit(), "prices.py", "def net_price", "def net")
    assert chosen(project)[1] >= {"test_total", "test_job", "test_patched"}


def test_a_row_gives_its_reason_and_of_several_symbols_the_name(project):
    project.write(SHOP)
    assert "\n jobs.py:2 (in a string)\n" in project.ask("impact", targets="net_price")
    both = project.ask("impact", targets=["net_price", "total"])
    assert "\n templates/bill.html:1 (net_price, in a template)\n" in both
