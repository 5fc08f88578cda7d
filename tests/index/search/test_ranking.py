"""From a report to the function to change, by words alone."""

import pytest

SHOP = {
    "shop/cart.py": """\
        from shop.money import rounded

        class Cart:
            def add(self, item):
                if item.count > item.stock:
                    raise ValueError(f"only {item.stock} of {item.name} are left in the store")
            def total(self):
                return rounded(self.sum)

        class Wishlist:
            def total(self):
                return len(self.wishes)
        """,
    "shop/money.py": "def rounded(amount):\n    return int(amount)\n\ndef array(): ...\n",
    "shop/stock.py": 'def left_in_store(store):\n    """Only those that are in the store, and left."""\n',
    "shop/utils.py": "def pad(): ...\n\ndef slug(): ...\n",
    "admin/money.py": "def rounded(amount):\n    return round(amount)\n",
}


def best(project, query):
    hits = project.answer("search", query=query, mode="intent").hits
    return [f"{hit.path} {hit.name}" for hit in hits]


@pytest.fixture
def shop(project):
    return project.write(SHOP)


FRAMES = {
    "web/src/till.ts": "export function open() {}\nexport function pay() {}\n",
    "till/till.go": "package till\nfunc open() {}\nfunc (t *Till) Pay() {}\n",
    "src/main/java/shop/till/Till.java": "class Till {\nvoid open() {}\nvoid pay() {}\n}\n",
    "src/main/java/shop/old/Till.java": "class Till {\nvoid pay() {}\n}\n",
    "app/till.rb": "def open\nend\ndef pay\nend\n",
    "src/till.rs": "fn open() {}\nfn pay() {}\n",
    "app/Till.php": "<?php\nclass Till {\nfunction open() {}\nfunction pay() {}\n}\n",
    "Shop/Till.cs": "class Till {\nvoid Open() {}\nvoid Pay() {}\n}\n",
    "shop/till.py": "def open(): ...\ndef pay(): ...\n",
}


def test_a_frame_from_another_machine_and_version_leads_to_its_function(project):
    project.write(FRAMES)
    for frame, wanted in [
        ('  File "/srv/env/site-packages/shop/till.py", line 90, in pay', "shop/till.py pay"),
        (r'  File "C:\Users\Zoë K\shop\till.py", line 1, in pay', "shop/till.py pay"),
        ("shop/till.py:90: in pay", "shop/till.py pay"),
        ("File ~/work/shop/till.py:90, in pay(cart)", "shop/till.py pay"),
        ("    at Object.pay (/srv/dist/till.js:90:7)", "web/src/till.ts pay"),
        ("pay@http://localhost:3000/src/till.ts:90:7", "web/src/till.ts pay"),
        ("shop/till.(*Till).Pay(0xc0)\n\t/build/till/till.go:90 +0x1d", "till/till.go Till.Pay"),
        ("\tat shop.till.Till.pay(Till.java:90)", "src/main/java/shop/till/Till.java Till.pay"),
        ("/srv/app/till.rb:90:in 'Object#pay'", "app/till.rb pay"),
        ("   3: shop::till::pay\n      at ./src/till.rs:90:5", "src/till.rs pay"),
        ("#0 /var/www/app/Till.php(90): Till->pay()", "app/Till.php Till.pay"),
        (r"   at Shop.Till.Pay() in D:\a\Shop\Till.cs:line 90", "Shop/Till.cs Till.Pay"),
    ]:
        assert best(project, f"It stops\n{frame}")[:1] == [wanted], frame


def test_a_frame_of_a_library_is_not_taken_for_our_file_of_that_name(shop):
    shop.write({"app/core/commands/migrate.py": "def handle(): ...\n"})
    assert not best(
        shop, 'Oops\n  File "/site-packages/django/core/commands/migrate.py", line 1, in handle'
    )
    assert best(shop, 'Oops\n  File "/env/site-packages/flask/utils.py", line 3, in slug') == []


def test_the_line_that_a_frame_quotes_tells_namesakes_apart(shop):
    frame = 'Oops\n  File "/srv/shop/cart.py", line 12, in total\n    return rounded(self.sum)'
    told = shop.answer("explain", question=frame)
    assert [each.name for each in told.candidates if "pointed at" in each.parts] == ["Cart.total"]


def test_context_gives_a_setting_and_a_template_that_are_named(shop):
    filler = "".join(f"OTHER_{n} = {n}\n" for n in range(400))
    shop.write({"settings.py": f"{filler}LEFT_STORE = 3\n", "pages/menu.html": "<nav></nav>\n"})
    assert "LEFT_STORE = 3" in shop.ask("context", query="why is LEFT_STORE ignored")
    assert not shop.answer("context", query="fix the total in menu.html").users_of
    assert "pages/menu.html:1\n<nav>" in shop.ask("context", query="fix the total in menu.html")


def test_the_attributes_of_git_mark_what_is_generated(project):
    project.write(dict.fromkeys(["a/menu.js", "b/menu.js"], "function close() {}\n"))
    for lines, first in (
        ("/a/** linguist-generated\r\n", "b"),
        ("*.js text linguist-vendored=true\na/* -linguist-vendored\n", "a"),
    ):
        project.write({".gitattributes": lines})
        assert best(project, "close the menu")[0] == f"{first}/menu.js close"


def test_a_message_is_found_where_it_is_raised_through_its_format(shop):
    assert best(shop, "ValueError: only 3 of Teapot are left in the store")[0].endswith("Cart.add")
    assert best(shop, "pay: only 3 of Teapot are left in the store: 409")[0].endswith("Cart.add")
    assert best(shop, 'why "only 3 of Teapot are left in the store"')[0].endswith("Cart.add")


@pytest.mark.parametrize("package", ["shop", "admin"])
def test_a_name_is_resolved_through_the_imports_of_the_report(shop, package):
    report = f"It is off\n```\nfrom {package}.money import rounded as r\nr(1.6)\n```"
    assert best(shop, report)[0] == f"{package}/money.py rounded"


def test_a_name_that_is_imported_from_elsewhere_is_not_ours(shop):
    def parts(module):
        told = shop.answer("explain", question=f"It is off\nfrom {module} import array\narray(1)")
        return next(each.parts for each in told.candidates if each.name == "array")

    assert "named" in parts("shop.money") and "named" not in parts("numpy")


@pytest.mark.parametrize("owner", ["Cart", "Wishlist"])
def test_a_member_is_told_from_its_namesakes_by_its_type(shop, owner):
    assert best(shop, f"{owner}.total() is wrong")[0] == f"shop/cart.py {owner}.total"


def test_the_end_of_a_long_report_counts(shop):
    report = "Something is off\n" + "\n".join(f"Zebra {n} crosses." for n in range(1000))
    assert best(shop, f"{report}\nSee `slug`.")[0] == "shop/utils.py slug"
    assert shop.answer("search", query=f"{report} `slug`".replace("\n", " ")).mode == "intent"


def test_an_option_is_a_name(project):
    project.write({"a.py": "def a(o):\n    return o.dry, o.run\ndef b(o):\n    return o.dry_run\n"})
    assert best(project, "--dry-run is ignored")[0] == "a.py b"


def test_a_url_leads_to_its_handler(project):
    project.write(
        {
            "app.py": """\
                from flask import Flask
                app = Flask(__name__)
                @app.get("/orders")
                def orders(): ...
                @app.get("/orders/<int:number>")
                def one(number): ...
                """
        }
    )
    assert (
        best(project, "A blank page\nOpen https://shop.example.org/orders/17 and see.")[0]
        == "app.py one"
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("b.py", "def shred_page(page):\n    return second(page)\n"),
        ("docs/guide.rst", "Shredding\n=========\n\nTo shred a page, call ``second()``.\n"),
    ],
)
def test_what_a_match_uses_or_the_docs_name_comes_before_its_like(project, path, text):
    project.write({"a.py": "def first(page): ...\ndef second(page): ...\n", path: text})
    hits = best(project, "shred a page")
    assert hits.index("a.py second") < hits.index("a.py first")


def test_a_question_in_prose_reaches_prose(shop):
    text = "Guide\n=====\n\nMaking a release\n----------------\n\nTag it, and upload the wheel.\n"
    shop.write({"docs/guide.rst": text})
    assert best(shop, "how do I make a release")[0] == "docs/guide.rst Guide.Making a release"
    assert "upload the wheel" in shop.ask("context", query="how do I make a release")


@pytest.mark.parametrize(
    ("path", "head"),
    [("static/menu.3f2a9c1b7e.js", ""), ("menu.bundle.js", ""), ("menu.js", "// @generated\n")],
)
def test_generated_code_comes_last(project, path, head):
    project.write(
        {
            path: f"{head}function closeMenu(menu) {{ menu.close() }}\n",
            "page.js": "function hide(menu) { menu.close() }\n",
        }
    )
    assert best(project, "the menu does not close")[0] == "page.js hide"
    hits = project.answer("search", query="close the menu", mode="intent", path=path).hits
    assert hits[0].name == "closeMenu"


def test_the_subjects_of_commits_count_and_follow_head(project):
    project.write(dict.fromkeys(["a.py", "b.py"], "def send(file): ...\n")).commit()
    for path, subject in ("b.py", "Retry uploads"), ("a.py", "Retry uploads after a timeout"):
        project.write({path: "def send(file): pass\n"})
        project.git("commit", "-qam", subject)
        assert best(project, "fix sending an upload after a timeout")[0] == f"{path} send"
