import pytest

from tests.support.routes import defined, possible, routes

SHOP = {
    "Shop.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"></Project>\n',
    "Program.cs": """\
var app = WebApplication.CreateBuilder(args).Build();
app.MapControllerRoute("default", "{controller=Home}/{action=Index}/{id?}");
app.MapGroup("/v1").WithTags("a").MapShelves();
app.MapMethods("/ping", new[] { "PUT" }, () => 1);

public static class Shelves
{
    public static void MapShelves(this RouteGroupBuilder api)
    {
        var group = api.MapGroup("shelves");
        group.MapGet("/{id:int}", One);
    }
    static int One(int id) => id;
}
""",
    "Models.cs": """\
namespace Shop.Models;
public class Author { public string Title { get; set; } }
public class Book
{
    public string Title { get; set; }
    public List<Author> Authors { get; set; }
}
""",
    "Api.cs": """\
[ApiController, Route("api/[controller]")]
public abstract class Crud : ControllerBase
{
    [HttpDelete("{id}")] public virtual void Drop(int id) { }
}
public class BooksController : Crud
{
    const string ByIsbn = "{isbn:length(13)}";
    [HttpGet(ByIsbn)] public Task ShowAsync(string isbn) => null;
    [HttpPost] [Route("[action]")] [Route("~/new")] public void CreateAsync() { }
    public override void Drop(int id) { }
    [NonAction] public void Helper() { }
    void Hidden() { }
}
""",
    "HomeController.cs": """\
public class HomeController : Controller
{
    public IActionResult Index() => View(Load());
    [HttpPost] public IActionResult Save() => RedirectToAction("Index");
}
""",
    "Views/_ViewImports.cshtml": "@using Shop.Models\n",
    "Views/Home/Index.cshtml": """\
@model IEnumerable<Book>
@foreach (var book in Model) {
    <b>Title of me@book.Title: @book.Title</b> @* @book.Title *@
    if (book.Authors.Any(a => a.Title != "")) { <partial name="_Book" model="book" /> }
    @book.Authors[0].Title
}
<form asp-action="Save"></form> @ViewBag.Title
""",
    "Views/Shared/_Book.cshtml": """\
@model Book
<input asp-for="Title" />
@Html.LabelFor(m => m.Title)
""",
    "Pages/Cart/Index.cshtml": """\
@page "{id:int?}"
@model IndexModel
<button asp-page-handler="Clear">@Model.Title</button>
""",
    "Pages/Cart/Index.cshtml.cs": """\
namespace Shop.Pages.Cart;
public class IndexModel : PageModel
{
    public string Title { get; set; }
    public void OnGet() { }
    public Task OnPostClearAsync() => null;
}
""",
    "ShopTests.cs": """\
public class ShopTests
{
    HttpClient _client;
    [Fact] public async Task Shows() => await _client.GetAsync($"api/books/{Isbn()}");
    [Fact] public void Drops() => new HttpRequestMessage(HttpMethod.Delete, "/api/books/1");
}
""",
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def test_routes_of_each_kind(shop):
    found = {title: name.rpartition(".")[2] for title, name in routes(shop).items()}
    assert found == {
        "GET /v1/shelves/{id}": "One",
        "PUT /ping": "",
        "DELETE /api/Books/{id}": "Drop",
        "GET /api/Books/{isbn}": "ShowAsync",
        **dict.fromkeys(("POST /api/Books/Create", "POST /new"), "CreateAsync"),
        **{f"ANY {path}": "Index" for path in ("/", "/Home", "/Home/Index", "/Home/Index/{id}")},
        **dict.fromkeys(("POST /Home/Save", "POST /Home/Save/{id}"), "Save"),
        **{
            f"{method} /Cart{page}{given}{query}": name
            for page in ("", "/Index")
            for given in ("", "/{id}")
            for method, query, name in [
                ("GET", "", "OnGet"),
                ("POST", "?handler=Clear", "OnPostClearAsync"),
            ]
        },
    }
    assert defined(shop, "GET /cart/7") == ["Pages/Cart/Index.cshtml.cs:5"]


def test_requests_and_links_are_uses(shop):
    assert shop.uses("ShowAsync") == ["ShopTests.cs:4"]
    assert shop.uses("BooksController.Drop") == ["ShopTests.cs:5"]
    assert shop.uses("Save") == ["Views/Home/Index.cshtml:7"]
    assert shop.uses("OnPostClearAsync") == ["Pages/Cart/Index.cshtml:3"]


def test_a_views_names_are_typed_by_its_model(shop):
    view, part = "Views/Home/Index.cshtml", "Views/Shared/_Book.cshtml"
    assert shop.uses("Book.Title") == [f"{view}:3", f"{part}:2", f"{part}:3"]
    assert shop.uses("Author.Title") == [f"{view}:4", f"{view}:5"]
    assert shop.uses("IndexModel.Title") == ["Pages/Cart/Index.cshtml:3"]
    assert shop.uses("Book") == [f"{view}:1", f"{part}:1"]
    assert shop.uses(view) == ["HomeController.cs:3"]
    assert shop.uses(part) == [f"{view}:4"]


def test_renaming_an_action_changes_its_links_and_points_to_its_view(shop):
    answer = shop.ask("edit", edits=[{"target": "Save", "rename": "StoreAsync"}])
    assert "POST /Home/Save" in answer
    assert 'asp-action="Store"' in (shop.root / "Views/Home/Index.cshtml").read_text()
    assert "HomeController.cs:3" in possible(shop, "HomeController.Index")


def test_a_component_has_the_members_of_its_class(shop):
    shop.write(
        {
            "Card.razor.cs": """\
public partial class Card : ComponentBase
{
    [Parameter] public string Label { get; set; }
    void Flip() { }
}
""",
            "Card.razor": '<p @onclick="Flip">Label @Label</p>\n',
            "Deck.razor": """\
@page "/deck"
@using Shop.Models
<Card Label="@top.Title" />
@code { private Author? top; }
""",
        }
    )
    assert shop.uses("Card.Label") == ["Card.razor:1", "Deck.razor:3"]
    assert shop.uses("Flip") == ["Card.razor:1"]
    assert "Deck.razor:3" in shop.uses("Author.Title")
    assert "GET /deck" in routes(shop)
    assert "Deck.razor" in shop.ask("read", targets=["GET /deck"])


@pytest.mark.parametrize(
    "text", ["@(" * 9000, "@{<a>" * 9000, "<a @" * 9000, '@{"', "@a" + ".b" * 9000]
)
def test_broken_markup_is_passed_over(shop, text):
    shop.write({"Views/Home/Broken.cshtml": f"@model Book\n@Model.Authors\n{text}"})
    assert "Views/Home/Broken.cshtml:2" in shop.uses("Book.Authors")
