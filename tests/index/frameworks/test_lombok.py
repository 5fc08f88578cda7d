import pytest

from tests.support.routes import defined, possible

HOTEL = {
    "m/Guest.java": """\
package m;
import lombok.*;
import java.util.List;
@Data @With @Builder(toBuilder = true)
public class Guest {
    private Room room;
    private boolean isAway;
    @Singular private List<Room> cities;
    @Getter(AccessLevel.NONE) private int secret;
    private String name;
    public String getName() { return name; }
}
""",
    "m/Room.java": """\
package m;
@lombok.Getter @lombok.Setter @lombok.experimental.Accessors(fluent = true)
public class Room {
    private int floor;
    void clean() {}
}
""",
    "m/Other.java": "package m;\nclass Other { Room getRoom() { return null; } }\n",
    "m/Desk.java": """\
package m;
class Desk {
    void move(Guest g, Other other, Room r) {
        g.setRoom(r);
        g.getRoom().floor(2).clean();
        Guest.builder().room(r).city(r).build().withRoom(r).toBuilder().isAway(true);
        java.util.function.Function<Guest, Room> f = Guest::getRoom;
        other.getRoom();
        g.setAway(!g.isAway());
        g.setName(g.getName());
        Guest.GuestBuilder half = Guest.builder();
    }
}
""",
}


@pytest.fixture
def hotel(project):
    project.write(HOTEL)
    return project


def renamed(project, target, name, path="m/Desk.java"):
    project.answer("edit", edits=[{"target": target, "rename": name}])
    return (project.root / path).read_text()


def test_what_is_generated_from_a_field_uses_it(hotel):
    assert hotel.uses("Guest.room") == [f"m/Desk.java:{line}" for line in (4, 5, 6, 6, 7)]
    assert possible(hotel, "Guest.room") == []
    assert defined(hotel, "m/Desk.java:5:12") == ["m/Guest.java:6"]


def test_a_chain_through_accessors_has_types(hotel):
    assert hotel.uses("Room.floor") == hotel.uses("Room.clean") == ["m/Desk.java:5"]


def test_nothing_generated_is_a_symbol(hotel):
    assert not {"Guest.getRoom", "Guest.GuestBuilder"} & hotel.names()


@pytest.mark.parametrize("target", ["Guest.room", "m/Desk.java:5:12"])
def test_a_rename_respells_accessors_and_builders(hotel, target):
    expected = HOTEL["m/Desk.java"].replace(".room(", ".suite(")
    for before in "g.set", "g.get", "with", "::get":
        expected = expected.replace(f"{before}Room", f"{before}Suite")
    assert renamed(hotel, target, "suite") == expected


@pytest.mark.parametrize(
    ("target", "name", "expected"),
    [
        ("Guest.isAway", "gone", "g.setGone(!g.isGone());"),
        ("Guest.cities", "boxes", ".box(r)"),
        ("Room.floor", "level", ".level(2)"),
        ("Guest.name", "title", "g.setTitle(g.getName());"),
        ("m.Guest", "Visitor", "Visitor.VisitorBuilder half"),
    ],
)
def test_a_rename_spells_names_as_lombok_does(hotel, target, name, expected):
    assert expected in renamed(hotel, target, name)


def test_a_getter_that_implements_a_method_is_listed_and_not_renamed(project):
    project.write(
        {
            "Named.java": "interface Named { String getName(); }\n",
            "Pet.java": "@lombok.Getter\nclass Pet implements Named {\n  String name;\n}\n",
            "Use.java": "class Use { String of(Pet pet) { return pet.getName(); } }\n",
        }
    )
    said = project.ask("edit", edits=[{"target": "Pet.name", "rename": "title"}], preview=True)
    assert "Named.java:1" in said
    assert "getTitle" not in said
    edit = {"target": "Named.getName", "rename": "label"}
    assert "Pet.java:3" in project.ask("edit", edits=[edit], preview=True)


def test_builders_of_heirs_constructors_and_records(project):
    project.write(
        {
            "Base.java": "@lombok.experimental.SuperBuilder class Base { long id; }\n",
            "Cat.java": "@lombok.experimental.SuperBuilder class Cat extends Base { int age; }\n",
            "Dog.java": "class Dog { @lombok.Builder Dog(int size) {} }\n",
            "Tag.java": "@lombok.Builder record Tag(String text) {}\n",
            "Use.java": """\
class Use { void all() {
  Cat.builder().id(1).age(2);
  Dog.builder().size(1);
  Tag.builder().text("").build().text();
} }
""",
        }
    )
    assert project.uses("Base.id") == project.uses("Cat.age") == ["Use.java:2"]
    assert project.uses("Dog.java:1:37") == ["Use.java:3"]
    assert project.uses("Tag.text") == ["Use.java:4", "Use.java:4"]
    refusal = project.refusal("edit", edits=[{"target": "Use.java:2:8", "rename": "make"}])
    assert "generated" in refusal


def test_an_accessor_on_an_unknown_receiver_stays_possible(hotel):
    hotel.write(
        {"m/Far.java": "package m;\nclass Far { void f(Desk d) { d.lost().getRoom(); } }\n"}
    )
    assert possible(hotel, "Guest.room") == ["m/Far.java:2"]


def test_kotlin_reads_a_generated_getter_as_a_property(hotel):
    hotel.write({"m/Bell.kt": "package m\nfun ring(g: Guest) = listOf(g.room, g.getRoom())\n"})
    assert "listOf(g.suite, g.getSuite())" in renamed(hotel, "Guest.room", "suite", "m/Bell.kt")
