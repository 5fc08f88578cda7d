import pytest

from tests.support.routes import defined, possible

JAVA, PAGES = "src/main/java/", "src/main/resources/templates/"
SHOW, PARTS = f"{PAGES}owners/show.html", f"{PAGES}parts.html"
CLINIC = {
    f"{JAVA}Owner.java": """\
class Owner {
  public String getName() { return ""; }
  public void setName(String text) {}
  public java.util.List<Pet> getPets() { return null; }
  public Pet pet(int number) { return null; }
}
""",
    f"{JAVA}Pet.java": "@lombok.Data class Pet { String name; boolean old; Kind kind; }\n",
    f"{JAVA}Kind.java": "record Kind(String name) {}\n",
    f"{JAVA}Views.java": 'class Views { static final String SHOW = "owners/show"; }\n',
    f"{JAVA}Owners.java": """\
import org.springframework.web.bind.annotation.*;
import org.springframework.stereotype.Controller;
@Controller class Owners {
  @ModelAttribute("best") Pet best() { return null; }
  @GetMapping("/owners/{id}") String show(Model model) {
    fill(model, new Owner());
    return Views.SHOW;
  }
  void fill(Model model, Owner found) { model.addAttribute(found); }
  @PostMapping("/owners/{id}") @ResponseBody String save() { return "parts"; }
}
""",
    SHOW: """\
<h1 th:text="${owner.name}">name</h1>
<tr th:text="${#strings.concat(pet.name, 'owner.name')}" th:each="pet : ${owner.pets}">
  <td th:with="k=${pet.kind}, n=1" th:if="${pet.old}">[[${k.name}]]<br></td>
  <td th:replace="~{parts :: row(${pet})}"></td>
</tr>
<!-- <p th:text="${owner.name}"></p> -->
<form th:object="${best}" th:action="@{/owners/{id}(id=${owner.pet(1)?.name})}" method="post">
  <input th:field="*{name}">
</form>
<a th:href="@{|/owners/${id}|}" th:text="${pet.name}"></a>
""",
    PARTS: '<p th:fragment="row (animal)" th:text="${animal.name + owner.name}"></p>\n',
}


@pytest.fixture
def clinic(project):
    project.write(CLINIC)
    return project


def test_names_have_the_types_of_the_model(clinic):
    assert clinic.uses("Owner.getName") == [f"{SHOW}:1", f"{PARTS}:1"]
    assert clinic.uses("Pet.name") == [f"{SHOW}:2", f"{SHOW}:7", f"{SHOW}:8", f"{PARTS}:1"]
    assert clinic.uses("Pet.old") == clinic.uses("Kind.name") == [f"{SHOW}:3"]
    assert clinic.uses("Owner.pet") == [f"{SHOW}:7"]
    assert defined(clinic, f"{SHOW}:8:23") == [f"{JAVA}Pet.java:1"]


def test_a_name_whose_receiver_is_not_known_stays_possible(clinic):
    assert f"{SHOW}:10" in possible(clinic, "Pet.name")
    assert f"{SHOW}:1" not in possible(clinic, "Pet.name")


def test_a_template_is_used_where_it_is_rendered_or_included(clinic):
    assert clinic.uses(SHOW) == [f"{JAVA}Owners.java:7"]
    assert clinic.uses(PARTS) == [f"{SHOW}:4"]


def test_an_includer_follows_a_change_to_the_fragment_that_it_calls(clinic):
    assert f"{PARTS}:1" in clinic.uses("Pet.name")
    clinic.write({PARTS: '\n<p th:fragment="row (beast)" th:text="${beast.name}"></p>\n'})
    assert f"{PARTS}:2" in clinic.uses("Pet.name")


def test_urls_are_requests(clinic):
    assert clinic.uses("Owners.save") == [f"{SHOW}:7"]
    assert clinic.uses("Owners.show") == [f"{SHOW}:10"]


@pytest.mark.parametrize(
    ("target", "name", "expected"),
    [
        ("Owner.getName", "getTitle", "${owner.title}"),
        ("Owner.getName", "title", "${owner.name}"),
        ("Owner.pet", "getPet", "owner.getPet(1)"),
        ("Pet.name", "title", "*{title}"),
        ("Pet.old", "isAged", "${pet.aged}"),
        ("Kind.name", "isName", "${k.isName}"),
    ],
)
def test_a_rename_respells_the_property(clinic, target, name, expected):
    clinic.answer("edit", edits=[{"target": target, "rename": name}])
    assert expected in (clinic.root / SHOW).read_text()


def test_a_field_of_a_form_is_listed_where_only_one_accessor_is_renamed(clinic):
    clinic.write({SHOW: '<form th:object="${owner}">\n<input th:field="*{name}"></form>\n'})
    assert clinic.uses("Owner.setName") == [f"{SHOW}:2"]
    edit = {"target": "Owner.getName", "rename": "getTitle"}
    said = clinic.ask("edit", edits=[edit], preview=True)
    assert "show.html:2" in said
    assert "*{title}" not in said


def test_a_controller_in_kotlin(project):
    project.write(
        {
            "src/main/kotlin/Pets.kt": """\
import org.springframework.web.bind.annotation.*
class Pet(val name: String)

@Controller
class Pets {
    @GetMapping("/")
    fun show(model: MutableMap<String, Any>, known: Boolean): String {
        model["cat"] = Pet("")
        return if (known) "pet" else "redirect:/"
    }
}
""",
            f"{PAGES}pet.html": '<p th:text="${cat.name}"></p>\n',
        }
    )
    assert project.uses("Pet.name") == [f"{PAGES}pet.html:1"]


def test_a_preprocessed_name_is_no_property_of_the_selected_object(clinic):
    clinic.write({SHOW: '<form th:object="${best}"><input th:field="*{__${name}__}"></form>\n'})
    assert clinic.uses("Pet.name") == []


def test_a_template_that_the_engine_is_asked_for(clinic):
    mailer = """\
class Mailer { TemplateEngine engine;
  void send(Kind kind, Context context) {
    context.setVariable("kind", kind);
    engine.process("mail", context);
} }
"""
    clinic.write({f"{JAVA}Mailer.java": mailer, f"{PAGES}mail.html": "[(${kind.name})]\n"})
    assert f"{PAGES}mail.html:1" in clinic.uses("Kind.name")


def test_a_variable_ends_where_a_sibling_closes_its_element(clinic):
    clinic.write({SHOW: '<ul><li th:each="best : ${owner.pets[0].x}">\n<li>[[${best.name}]]</ul>'})
    assert clinic.uses("Pet.name") == [f"{SHOW}:2"]


@pytest.mark.parametrize(
    "piece", ['<p th:object="*{kind}">', "<!--", '<a b="', "${'", "[[", ".kind"]
)
def test_a_broken_template_is_read_as_far_as_it_makes_sense(clinic, piece):
    clinic.write({SHOW: f'[[${{best.name}}]]\n<i th:text="${{best{piece * 5000}}}">*{{name}}'})
    assert clinic.uses("Pet.name") == [f"{SHOW}:1"]


@pytest.mark.parametrize("other", ['java.util.Map.of("name", 1)', "new org.lib.Person()", "pet"])
def test_a_property_of_several_kinds_of_data_is_only_possible(clinic, other):
    controller = f"""\
import org.springframework.web.bind.annotation.*;
@org.springframework.stereotype.Controller class Cards {{
  @GetMapping("/a") String a(Model m) {{ m.addAttribute("who", new Owner()); return "card"; }}
  @GetMapping("/b") String b(Model m, Kind pet) {{ m.addAttribute("who", {other}); return "card"; }}
}}
"""
    card = f"{PAGES}card.html"
    clinic.write({f"{JAVA}Cards.java": controller, card: "[[${who.name}]]\n"})
    assert f"{card}:1" in possible(clinic, "Owner.getName")
    assert f"{card}:1" in possible(clinic, "Kind.name")


def test_a_getter_that_only_a_template_reads_is_not_unused(clinic):
    clinic.write({SHOW: "[[${owner.pets}]]\n"})
    unused = str(clinic.data("lens", limit=99)["unused"])
    assert "Owner.setName" in unused
    assert "Owner.getPets" not in unused
