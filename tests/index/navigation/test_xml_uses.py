import pytest

WEB = """\
<web>
  <class>shop.Cart</class>
  <!-- <class>shop.Cart</class> -->
  <class>
    Cart
  </class>
  <label>The Cart</label>
  <class>shop.Cart$Line</class>
</web>
"""


@pytest.fixture
def shop(project):
    return project.write(
        {"Cart.java": "package shop; class Cart { class Line {} }", "a.cls-meta.xml": WEB}
    )


def test_a_type_as_an_elements_value_is_a_use_outside_comments(shop):
    assert shop.ask("references", target="Cart").split("\n") == [
        "2 uses",
        "a.cls-meta.xml:2,5 wiring",
        "2 possible (in markup):",
        "a.cls-meta.xml:7,8",
    ]
    assert shop.uses("Line") == ["a.cls-meta.xml:8"]
    assert shop.ask("definition", target="a.cls-meta.xml:2:12") == "Cart.java:1 class Cart"


def test_a_value_that_fits_two_types_is_possible(shop):
    shop.write({"cart.py": "class Cart: ..."})
    answer = shop.answer("references", target="shop.Cart")
    assert [u.line for u in answer.references] == [2]
    assert [u.line for u in answer.possible if u.role == "wiring"] == [5]


def test_an_edit_to_the_xml_alone_is_seen(shop):
    assert len(shop.uses("Cart")) == 2
    assert shop.write({"a.cls-meta.xml": "<a/>"}).uses("Cart") == []


def test_apex_is_wired_and_looked_up_in_any_case(project):
    sidecar = "<ApexPage><controller>ordercontroller</controller></ApexPage>"
    project.write(
        {"OrderController.cls": "public class OrderController {}", "Order.page-meta.xml": sidecar}
    )
    assert project.uses("orderController") == ["Order.page-meta.xml:1"]
