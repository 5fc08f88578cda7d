import pytest

from tests.support.routes import defined

CLINIC = {
    "Person.java": "class Person { private String lastName; }\n",
    "Owner.java": """\
class Owner extends Person {
  private int age;
  private java.util.List<Pet> pets;
  private String origin;
}
""",
    "Pet.java": "class Pet { private String name; private int age; }\n",
    "Store.java": """\
import org.springframework.data.jpa.repository.JpaRepository;
interface Store<T> extends JpaRepository<T, Long> {}
""",
    "Owners.java": """\
interface Owners extends Store<Owner>, Custom {
  Owner findFirstByLastNameStartingWithIgnoreCaseAndAgeGreaterThan(String start, int age);
  long countByPetsNameOrOriginIsNotNull(String name);
  Owner[] findAllByOrderByPets_AgeDescLastName();
  @Query("select o from Owner o") Owner findByOrigin();
  default Owner findByAge() { return null; }
}
""",
    "Custom.java": "interface Custom { Owner findByLastName(String name); }\n",
    "CustomImpl.java": "abstract class CustomImpl implements Custom {}\n",
}


@pytest.fixture
def clinic(project):
    project.write(CLINIC)
    return project


@pytest.mark.parametrize(
    ("field", "lines"),
    [
        ("Person.lastName", [2, 4]),
        ("Owner.age", [2]),
        ("Owner.pets", [3, 4]),
        ("Owner.origin", [3]),
        ("Pet.name", [3]),
        ("Pet.age", [4]),
    ],
)
def test_each_property_in_a_name_uses_its_field(clinic, field, lines):
    assert clinic.uses(field) == [f"Owners.java:{line}" for line in lines]


def test_renaming_a_field_lists_the_method(clinic):
    said = clinic.ask("edit", edits=[{"target": "Owner.origin", "rename": "home"}], preview=True)
    assert "Owners.java:3" in said
    assert "OrHome" not in said


def test_the_method_says_that_its_name_is_the_query(clinic):
    target, remark = "Owners.countByPetsNameOrOriginIsNotNull", "its name is the query"
    assert defined(clinic, "Owners.java:3:20") == ["Owners.java:3"]
    assert remark in clinic.ask("references", target=target)
    assert remark in clinic.ask("edit", edits=[{"target": target, "rename": "many"}], preview=True)
    assert remark not in clinic.ask("references", target="Owners.findByOrigin")


def test_a_repository_in_kotlin(project):
    project.write(
        {
            "Pet.kt": "class Pet(val name: String)\n",
            "Pets.kt": """\
import org.springframework.data.repository.CrudRepository
interface Pets : CrudRepository<Pet, Long> {
    fun findByName(text: String): Pet?
}
""",
        }
    )
    assert project.uses("Pet.name") == ["Pets.kt:3"]
