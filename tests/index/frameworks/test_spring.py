import pytest

from tests.support.routes import routes

WEB = "import org.springframework.web.bind.annotation.*;\n"
JAVA, TESTS = "src/main/java/s/", "src/test/java/s/"
SHOP = {
    f"{JAVA}Paths.java": 'package s;\nclass Paths { static final String API = "/" + "api"; }\n',
    f"{JAVA}Books.java": f"""\
package s; {WEB.strip()}
@RestController @RequestMapping(Paths.API + "/books")
class Books {{
  @GetMapping({{"", "all"}}) Object list() {{ return null; }}
  @GetMapping("/{{isbn}}") Object show(@PathVariable String isbn) {{ return isbn; }}
  @RequestMapping(path = "/{{id:\\\\d+}}", method = {{RequestMethod.PUT, RequestMethod.DELETE}})
  void change(@PathVariable("id") long id) {{}}
  @RequestMapping("/files/**") void files() {{}}
}}
""",
    f"{JAVA}Decoy.java": """\
package s;
import other.GetMapping;
import other.RestController;
@RestController class Decoy { @GetMapping("/no") void no() {} }
""",
}
SENDING = """\
package s;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
import static io.restassured.RestAssured.given;
class BooksTest {
  TestRestTemplate rest; WebTestClient web; java.util.Map<String, String> map;
  void test(int port) { %s; }
}
"""


@pytest.fixture
def shop(project):
    project.write(SHOP)
    return project


def test_mappings_of_a_class_and_its_methods_are_combined(shop):
    assert routes(shop) == {
        "GET /api/books": "Books.list",
        "GET /api/books/all": "Books.list",
        "GET /api/books/{isbn}": "Books.show",
        "PUT /api/books/{id}": "Books.change",
        "DELETE /api/books/{id}": "Books.change",
        "ANY /api/books/files/{...}": "Books.files",
    }


def test_mappings_are_inherited_and_composed(project):
    project.write(
        {
            "Api.java": WEB
            + '@RequestMapping("/pets") interface Api { @GetMapping("/{id}") Object one(int id); }',
            "Crud.java": WEB + "abstract class Crud<T> { @PostMapping void add(T it) {} }",
            "Json.java": WEB
            + """\
import org.springframework.core.annotation.AliasFor;
@RequestMapping(method = RequestMethod.PATCH)
@interface Json { @AliasFor(annotation = RequestMapping.class, attribute = "path") String[] value(); }
""",
            "Rest.java": WEB + "@RestController @interface Rest {}",
            "Pets.java": """\
@Rest class Pets extends Crud<String> implements Api {
  public Object one(int id) { return null; }
  @Json("/age") void age() {}
}
""",
            "Client.java": WEB + 'interface Client { @GetMapping("/far") void far(); }',
        }
    )
    assert routes(project) == {
        "GET /pets/{id}": "Pets.one",
        "POST /pets": "Crud.add",
        "PATCH /pets/age": "Pets.age",
    }


def test_settings_fill_paths_and_give_the_context_path(project):
    project.write(
        {
            "src/main/resources/application.yml": """\
version: @project.version@
spring.profiles.active: dev
server:
  servlet:
    contextPath: /shop
api.base: /v1
---
spring.config.activate.on-profile: prod
api.base: /never
""",
            "src/main/resources/application-dev.properties": "api.base = /v2\n",
            f"{JAVA}A.java": WEB
            + """\
@RestController @RequestMapping("${api.base}") class A {
  @GetMapping("${missing:/default}") void a() {}
  @GetMapping("/${missing}/b") void b() {}
}
""",
            f"{TESTS}ATest.java": SENDING % 'get("/v2/default")',
        }
    )
    assert routes(project) == {"GET /shop/v2/default": "A.a", "GET /shop/v2/…/b": "A.b"}
    assert project.uses("A.a") == [f"{TESTS}ATest.java:6"]


def test_a_configured_prefix_applies_to_the_controllers_that_it_selects(shop):
    shop.write(
        {
            f"{JAVA}Config.java": """\
import org.springframework.web.method.HandlerTypePredicate;
class Config { void paths(PathMatchConfigurer c) {
  c.addPathPrefix("/other", HandlerTypePredicate.forBasePackage("t"));
  c.addPathPrefix("/v1", HandlerTypePredicate.forAnnotation(RestController.class));
} }
"""
        }
    )
    assert "GET /v1/api/books/all" in routes(shop)


def test_kotlin_controllers_routers_and_tests(project):
    project.write(
        {
            "src/main/kotlin/A.kt": """\
import org.springframework.web.bind.annotation.*
import org.springframework.web.reactive.function.server.router
const val V = "v1"

@RestController
@RequestMapping("/api/$V")
class A {
    @GetMapping("/a", "\\${b:/b}")
    fun a() = 1
    @RequestMapping(value = ["/c"], method = [RequestMethod.POST])
    fun c() {}
    fun all(request: Any) = 2
}
fun routes(a: A) = router {
    "/fn".nest {
        GET("/all", a::all)
        POST("/new") { ok() }
    }
}
""",
            "src/test/kotlin/ATest.kt": """\
class ATest(val mvc: MockMvc) {
    fun test() {
        mvc.post("/api/v1/c") { accept = JSON }.andExpect { }
    }
}
""",
        }
    )
    assert routes(project) == {
        "GET /api/v1/a": "A.a",
        "GET /api/v1/b": "A.a",
        "POST /api/v1/c": "A.c",
        "GET /fn/all": "A.all",
        "POST /fn/new": "",
    }
    assert project.uses("A.c") == ["src/test/kotlin/ATest.kt:3"]


def test_router_functions(project):
    project.write(
        {
            "R.java": """\
import org.springframework.web.servlet.function.RouterFunction;
class R {
  Object one(Object request) { return null; }
  RouterFunction<?> built() {
    return route().path("/a", b -> b.GET("/{id}", this::one).POST(r -> ok())).PUT("/b", this::one);
  }
  RouterFunction<?> nested() {
    return nest(path("/c"), route(GET("/d").and(accept(JSON)), this::one).andRoute(PUT("/e"), r -> 1));
  }
}
"""
        }
    )
    assert routes(project) == {
        "GET /a/{id}": "R.one",
        "POST /a": "",
        "PUT /b": "R.one",
        "GET /c/d": "R.one",
        "PUT /c/e": "",
    }


def test_requests_of_each_client(shop):
    sent = [
        'get("/api/books/{isbn}", 1)',
        'request(HttpMethod.GET, Paths.API + "/books/" + port)',
        'rest.getForObject("http://localhost:" + port + "/api/books/x", String.class)',
        'rest.exchange(URI.create("/api/books/x"), HttpMethod.GET, null, String.class)',
        'web.get().uri("/api/books/x").exchange()',
        'web.method(HttpMethod.GET).uri(b -> b.path("/api/books/x").build())',
        'given().header("a", "b").when().get("/api/books/x")',
    ]
    others = ['map.get("/api/books/x")', 'rest.delete("/api/books/1")', 'get("/api/books/all")']
    shop.write({f"{TESTS}BooksTest.java": SENDING % ";\n".join(sent + others)})
    assert shop.uses("Books.show") == [f"{TESTS}BooksTest.java:{6 + n}" for n in range(len(sent))]
    assert shop.uses("Books.change") == [f"{TESTS}BooksTest.java:{7 + len(sent)}"]


def test_a_redirect_is_a_request(shop):
    shop.write(
        {f"{JAVA}Go.java": 'class Go { String to(int n) { return "redirect:/api/books/" + n; } }'}
    )
    assert shop.uses("Books.show") == [f"{JAVA}Go.java:1"]


def test_a_path_follows_a_parameter_only_if_it_is_bound_by_name(shop):
    shop.answer("edit", edits=[{"target": f"{JAVA}Books.java:5:59", "rename": "code"}])
    shop.answer("edit", edits=[{"target": f"{JAVA}Books.java:7:40", "rename": "key"}])
    assert {"GET /api/books/{code}", "PUT /api/books/{id}"} <= routes(shop).keys()


def test_a_guard_selects_the_tests_whose_requests_pass_it(shop):
    shop.write(
        {
            f"{JAVA}Log.java": """\
import org.springframework.web.filter.OncePerRequestFilter;
class Log extends OncePerRequestFilter { void doFilterInternal() {} }
""",
            f"{JAVA}Guards.java": """\
class Near { boolean preHandle() { return true; } }
class Far { boolean preHandle() { return true; } }
""",
            f"{JAVA}Config.java": """\
class Config { void addInterceptors(InterceptorRegistry registry) {
  registry.addInterceptor(new Near()).addPathPatterns("/api/**");
  registry.addInterceptor(new Far()).addPathPatterns("/**").excludePathPatterns("/api/books/*");
} }
""",
            f"{TESTS}BooksTest.java": SENDING.replace("void", "@Test void") % 'get("/api/books/x")',
        }
    )
    for guard, is_passed in (
        ("Log.doFilterInternal", 1),
        ("Near.preHandle", 1),
        ("Far.preHandle", 0),
    ):
        said = shop.ask("impact", targets=[guard])
        assert (f"reach {guard}" in said) == is_passed


def test_a_composed_annotation_in_kotlin(project):
    project.write(
        {
            "A.kt": """\
import org.springframework.web.bind.annotation.*

@RestController
@RequestMapping("/api")
annotation class Api
""",
            "B.kt": """\
import org.springframework.web.bind.annotation.*

@Api
class A {
    @GetMapping("/a")
    fun a() = 1
}
""",
        }
    )
    assert routes(project) == {"GET /api/a": "A.a"}
