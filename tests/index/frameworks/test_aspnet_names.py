"""Renames of what ASP.NET finds by name: controllers, pages' handlers and routes' parameters."""

import pytest

from tests.support.renames import renamed
from tests.support.routes import possible

VIEW, PAGE = "Views/Home/Index.cshtml", "Pages/Edit.cshtml"
SITE = {
    "Site.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"></Project>\n',
    "Program.cs": """\
var app = WebApplication.Create();
app.MapControllerRoute("default", "{controller=Home}/{action=Index}/{id?}");
""",
    "HomeController.cs": """\
public class HomeController : Controller {
  public IActionResult Index() => View();
  public IActionResult About(int id) => Content("Home");
  public IActionResult Back() => RedirectToAction("About", "Home", new { id = 1 });
}
""",
    VIEW: '<a id="x" asp-controller="Home" asp-action="About"\n asp-route-id="3">Home</a>\n',
    PAGE: '@page "{key}"\n@model EditModel\n<form method="post" asp-page-handler="Drop">Drop\n',
    f"{PAGE}.cs": "public class EditModel : PageModel {\n  public void OnPostDrop(int key) {}\n}\n",
}


@pytest.fixture
def site(project):
    return project.write(SITE)


def test_links_and_defaults_follow_a_controller(site):
    view = renamed(site, "HomeController", "StartController", VIEW)
    assert view == SITE[VIEW].replace('"Home"', '"Start"')
    assert "{controller=Start}" in (site.root / "Program.cs").read_text()
    source = (site.root / "StartController.cs").read_text()
    assert '"About", "Start"' in source
    assert 'Content("Home")' in source


def test_a_controller_of_several_areas_is_only_possible(site):
    other = 'namespace Admin;\n[Area("Admin")] public class HomeController : Controller {}\n'
    site.write({"Areas/Admin/Other.cs": other})
    assert f"{VIEW}:1" in possible(site, "Admin.HomeController")


def test_views_go_by_a_controllers_name_even_if_no_path_does(site):
    source = """\
[Route("x")] public class HomeController : Controller { public object Index() => View(); }
"""
    site.write({"HomeController.cs": source})
    answer = site.ask("edit", edits=[{"target": "HomeController", "rename": "StartController"}])
    assert "the views in Views/Home" in answer


def test_a_form_follows_its_pages_handler(site):
    page = renamed(site, "OnPostDrop", "OnPostEraseAsync", PAGE)
    assert page == SITE[PAGE].replace('"Drop"', '"Erase"')


def test_a_parameter_lists_the_routes_and_links_that_name_it(site):
    assert f"{PAGE}:1" in possible(site, f"{PAGE}.cs:2:30")
    listed = set(possible(site, "HomeController.cs:3:34"))
    assert listed == {"Program.cs:2", "HomeController.cs:4", f"{VIEW}:2"}
