from tests.support.routes import possible

FILES = {
    "Cart.php": """\
<?php
namespace Shop;
class Cart {
    function addItem() { return [$this, 'addItem']; }
}
class Shelf { function addItem() {} }
""",
    "uses.php": """\
<?php
use Shop\\{Cart, Shelf};
$a = [Cart::class, 'addItem'];
$b = 'Shop\\Cart::addItem';
call_user_func(array(new Cart, "additem"));
$c = [Shelf::class, 'addItem'];
$d = [new Cart, 'addItem'];
$e = [Missing::class, 'addItem'];
$f = 'Cart::addItem';
""",
}


def test_a_callable_is_a_use_of_its_method(project):
    project.write(FILES)
    assert project.uses("Cart.addItem") == ["Cart.php:4", "uses.php:3", "uses.php:4", "uses.php:5"]
    assert sorted(possible(project, "Cart.addItem")) == ["uses.php:7", "uses.php:8", "uses.php:9"]


def test_a_callable_is_renamed(project):
    project.write(FILES).answer("edit", edits=[{"target": "Cart.addItem", "rename": "put"}])
    project.answer("edit", edits=[{"target": "Cart", "rename": "Bag"}])
    lines = (project.root / "uses.php").read_text().splitlines()
    assert lines[2:4] == ["$a = [Bag::class, 'put'];", "$b = 'Shop\\Bag::put';"]
    assert lines[5] == "$c = [Shelf::class, 'addItem'];"


def test_an_autoloaded_class_is_found_by_its_files_name(project):
    project.write({"src/Card.php": "<?php\nclass Card {}\n"})
    answer = project.ask("edit", edits=[{"target": "src/Card.php#Card", "rename": "Tile"}])
    assert "src/Card.php keeps its name" in answer
