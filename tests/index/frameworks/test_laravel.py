import pytest

from tests.support.routes import defined, possible, routes

FACADE = (
    "<?php\nuse Illuminate\\Support\\Facades\\Route;\nuse App\\Http\\Controllers\\{Books, Ping};\n"
)
SHOP = {
    "bootstrap/app.php": """\
<?php
return Illuminate\\Foundation\\Application::configure()
    ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php')
    ->withMiddleware(function ($middleware) { $middleware->alias(['staff' => App\\Staff::class]); });
""",
    "app/Staff.php": "<?php\nnamespace App;\nclass Staff { function handle() {} }\n",
    "app/Http/Controllers/Books.php": """\
<?php
namespace App\\Http\\Controllers;
class Books {
    function index() {}
    function show($book) {}
    function showCover() {}
    function sell() {}
    function lend() {}
}
class Ping { function __invoke() {} }
""",
    "app/Other.php": "<?php\nnamespace App\\Other;\nclass Books { function lend() {} }\n",
    "routes/web.php": FACADE
    + """\
Route::get('covers/{size?}', [Books::class, 'showCover'])->name('cover');
Route::prefix('desk')->name('desk.')->middleware('staff:1')->controller(Books::class)->group(function () {
    Route::match(['post', 'put'], 'sell', 'sell')->name('sell');
});
Route::group(['namespace' => 'App\\Http\\Controllers'], fn () => Route::post('lend', 'Books@lend'));
""",
    "routes/api.php": FACADE
    + """\
Route::apiResource('books', Books::class)->only('index', 'show');
Route::get('ping', Ping::class);
""",
    "tests/Feature/BooksTest.php": """\
<?php
class BooksTest extends TestCase {
    function testShow() { $this->actingAs($u)->getJson("/api/books/{$book->id}"); }
    function testSell() { $this->post(route('desk.sell')); }
    function testCache() { $this->cache->get('/api/books/1'); $request->route('cover'); }
}
""",
    "resources/views/a.blade.php": """\
<a href="{{ route('cover') }}">{{-- route('desk.sell') --}}
<form method="post" action="{{ url('/lend') }}"></form>
""",
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def test_routes_through_groups_and_the_api_prefix(shop):
    assert routes(shop) == {
        "GET /covers": "Books.showCover",
        "GET /covers/{size}": "Books.showCover",
        "POST /desk/sell": "Books.sell",
        "PUT /desk/sell": "Books.sell",
        "POST /lend": "Books.lend",
        "GET /api/books": "Books.index",
        "GET /api/books/{book}": "Books.show",
        "GET /api/ping": "Ping.__invoke",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Route::resource('people.replies', Books::class)->shallow()->only(['index', 'edit']);",
            "GET /people/{person}/replies, GET /replies/{reply}/edit",
        ),
        (
            "Route::resource('a/b', Books::class, ['only' => ['show']])->parameters(['b' => 'key']);",
            "GET /a/b/{key}",
        ),
        ("Route::singleton('cart', Books::class)->except('update');", "GET /cart, GET /cart/edit"),
        ("Route::view('a', 'a'); Route::redirect('b', 'a');", "GET /a, ANY /b"),
        ("Route::get('{b:slug}/{c}', fn () => 1)->where('c', '.*');", "GET /{b}/{c...}"),
        ("foreach (['a' => Ping::class] as $k => $c) { Route::get(\"x/$k\", $c); }", "GET /x/a"),
        ("Route::prefix(config('a'))->group(fn () => Route::get('b', Ping::class));", "GET …/b"),
        ("Route::get('a', Ping::class); Route::get(); Other::get('b', Ping::class);", "GET /a"),
    ],
)
def test_the_routers_idioms(project, text, expected):
    assert set(routes(project.write({"routes/web.php": FACADE + text}))) == set(
        expected.split(", ")
    )


def test_a_provider_and_a_require_give_prefixes(project):
    project.write(
        {
            "app/Provider.php": FACADE
            + "class P { function map() { Route::prefix('v1')->group(base_path('routes/api.php')); } }",
            "routes/api.php": FACADE
            + "Route::prefix('in')->group(function () { require __DIR__.'/in.php'; });",
            "routes/in.php": FACADE + "Route::get('a', Ping::class);",
            "routes/lost.php": FACADE + "Route::get('b', Ping::class);",
        }
    )
    assert set(routes(project)) == {"GET /v1/in/a", "GET …/b"}


def test_requests_use_their_handlers(shop):
    test, view = "tests/Feature/BooksTest.php", "resources/views/a.blade.php"
    assert set(shop.uses("Books.show")) == {"routes/api.php:4", f"{test}:3"}
    assert set(shop.uses("sell")) == {"routes/web.php:6", f"{test}:4"}
    assert set(shop.uses("showCover")) == {"routes/web.php:4", f"{view}:1"}
    assert defined(shop, f"{view}:2:39") == ["app/Http/Controllers/Books.php:8"]


def test_renames_keep_routes_whole(shop):
    books = "app/Http/Controllers/Books.php"
    for target, new in (
        ("showCover", "cover"),
        ("sell", "vend"),
        (f"{books}:8:14", "loan"),
        (f"{books}:3:7", "Shelf"),
    ):
        shop.answer("edit", edits=[{"target": target, "rename": new}])
    found = routes(shop)
    assert [found[each] for each in ("GET /covers", "PUT /desk/sell", "POST /lend")] == [
        "Shelf.cover",
        "Shelf.vend",
        "Shelf.loan",
    ]


def test_a_rename_lists_what_goes_by_convention(shop):
    assert "routes/api.php:4" in possible(shop, "app/Http/Controllers/Books.php:5:20")
    assert "routes/api.php:4" in shop.ask("edit", edits=[{"target": "index", "rename": "all"}])


def test_middleware_selects_the_tests_of_its_routes(shop):
    pest = "<?php\nit('sells', fn () => put('/desk/sell'));\nit('lends', fn () => post('/lend'));"
    selected = shop.write({"tests/DeskTest.php": pest}).ask("impact", targets=["Staff.handle"])
    assert "POST /desk/sell:\n  tests/DeskTest.php\n  tests/Feature/BooksTest.php" in selected
