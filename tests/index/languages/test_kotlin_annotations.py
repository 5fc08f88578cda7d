import pytest


@pytest.mark.parametrize("head", ["@A\n@B\n", '@A\n@B("x")\n', '@A @B(\n  "x"\n)\n', "@A @B "])
def test_a_class_with_several_annotations_and_no_constructor_is_declared(project, head):
    source = f"{head}class Shop {{\n  fun open() = 1\n}}\n\nfun main() {{ Shop().open() }}\n"
    project.write({"Shop.kt": source})
    assert project.names() == {"Shop", "Shop.open", "main"}
    assert len(project.uses("Shop.open")) == 1
