import pytest

from tests.support.routes import defined, possible, routes

BOOKS = "app/controllers/books_controller.rb"
SHOP = {
    "config/routes.rb": """\
Rails.application.routes.draw do
  root "books#index"
  resources :books, except: %i[new edit] do
    get :preview, on: :member
  end
  get "best" => "books#top", as: :best
  namespace :admin do
    resources :books, only: :show
  end
end
""",
    "app/controllers/application_controller.rb": """\
class ApplicationController < ActionController::Base
  before_action :sign_in
  def sign_in; end
end
""",
    BOOKS: """\
class BooksController < ApplicationController
  before_action :load_book, only: %i[show top], if: :ready?
  skip_before_action :sign_in, only: :index
  def index; end
  def show; end
  def create; end
  def update; end
  def destroy; end
  def preview; end
  def top; end
  def load_book; end
  def ready?; end
end
""",
    "app/controllers/admin/books_controller.rb": """\
module Admin
  class BooksController < ApplicationController
    before_action :load_book
    def show; end
    def load_book; end
  end
end
""",
    "spec/requests/books_spec.rb": """\
RSpec.describe "Books" do
  it("shows") { get "/books/#{book.id}.json" }
  it("drops") { delete book_path(book) }
  it("administers") { visit admin_book_url(1) }
  it("has its own") { story.best_url }
end
""",
    "spec/controllers/books_controller_spec.rb": """\
RSpec.describe BooksController do
  it("ranks") { get :top }
end
""",
    "app/views/books/index.html.erb": """\
<%= link_to "Show", book_path(book) %>
<%= button_to "Drop", book_path(book), method: :delete %>
<%= form_with url: books_path do |f| %><% end %>
<%# link_to "Best", best_path %>
<%= form_with model: @book do |f| %><% end %>
""",
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def drawn(project, text, files=()):
    project.write({"config/routes.rb": f"Rails.application.routes.draw do\n{text}\nend\n"})
    return set(routes(project.write(dict(files))))


def test_resources_lead_to_actions(shop):
    assert routes(shop) == {
        "GET /": "BooksController.index",
        "GET /books": "BooksController.index",
        "POST /books": "BooksController.create",
        "GET /books/{id}": "BooksController.show",
        "PATCH /books/{id}": "BooksController.update",
        "PUT /books/{id}": "BooksController.update",
        "DELETE /books/{id}": "BooksController.destroy",
        "GET /books/{id}/preview": "BooksController.preview",
        "GET /best": "BooksController.top",
        "GET /admin/books/{id}": "Admin.BooksController.show",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "resources(:people, only: [], shallow: true) { resources :replies, only: [:index, :show] }",
            "GET /people/{person_id}/replies, GET /replies/{id}",
        ),
        (
            "resources(:a, path: 'b', param: :slug, only: :new, path_names: {new: 'add'}) { post :c }",
            "GET /b/add, POST /b/{a_slug}/c",
        ),
        ("resource(:cart, only: :show) { post :pay }", "GET /cart, POST /cart/pay"),
        (
            "concern(:noted) { get :notes, on: :collection }\nresources :a, only: [], concerns: :noted",
            "GET /a/notes",
        ),
        (
            "scope('(:locale)') { get 'a(/*rest)', to: 'a#b', format: false }",
            "GET /a, GET /a/{rest...}, GET /{locale}/a, GET /{locale}/a/{rest...}",
        ),
        (
            "match 'a' => 'a#b', via: [:get, :post]\nmatch 'b', to: 'a#b', via: :all",
            "GET /a, POST /a, ANY /b",
        ),
        ('%w[a b].each { |page| get "/#{page}", to: "pages##{page}" }', "GET /a, GET /b"),
        ("scope(Settings.prefix) { authenticate(:user) { get 'a/b' } }", "GET …/a/b"),
        (
            "scope(path: 'a', shallow: true) { resources(:b, only: []) { resources :c, only: :show } }",
            "GET /a/c/{id}",
        ),
        ("mount Sidekiq::Web => '/jobs'\ndirect(:home) { get 'no' }", "ANY /jobs"),
        ("def again = scope(:a) { again }\nagain\nget 'b/c'\nget\nresources", "GET /b/c"),
    ],
)
def test_the_mappers_idioms(project, text, expected):
    assert drawn(project, text) == set(expected.split(", "))


def test_drawn_files_and_engines(project):
    files = {
        "config/routes/api.rb": "get 'ping', to: 'health#ping'\n",
        "blog/lib/engine.rb": "module Blog\nclass Engine\nisolate_namespace Blog\nend\nend\n",
        "blog/config/routes.rb": "Blog::Engine.routes.draw { resources :posts, only: :index }\n",
        "blog/app/controllers/blog/posts_controller.rb": (
            "class Blog::PostsController\ndef index; end\nend\n"
        ),
    }
    text = "scope(:v1) { draw :api }\nmount Blog::Engine, at: '/news'"
    assert drawn(project, text, files) == {"GET /v1/ping", "GET /news/posts"}
    assert defined(project, "GET /news/posts") == [
        "blog/app/controllers/blog/posts_controller.rb:2"
    ]


def test_requests_are_told_apart_by_their_methods(shop):
    view, spec = "app/views/books/index.html.erb", "spec/requests/books_spec.rb"
    shown = {"config/routes.rb:3", f"{BOOKS}:2", f"{view}:1", f"{spec}:2"}
    assert set(shop.uses(f"{BOOKS}:5:7")) == shown
    assert set(shop.uses("destroy")) == {"config/routes.rb:3", f"{view}:2", f"{spec}:3"}
    assert set(shop.uses("create")) == {"config/routes.rb:3", f"{view}:3"}
    assert set(shop.uses("Admin.BooksController.show")) == {"config/routes.rb:8", f"{spec}:4"}
    assert f"{view}:5" in possible(shop, "update")


def test_renaming_an_action_rewrites_what_spells_it(shop):
    shop.answer("edit", edits=[{"target": "top", "rename": "ranked"}])
    assert routes(shop)["GET /best"] == "BooksController.ranked"
    assert "only: %i[show ranked]" in (shop.root / BOOKS).read_text()
    assert "get :ranked" in (shop.root / "spec/controllers/books_controller_spec.rb").read_text()


def test_a_route_whose_path_is_its_action_is_only_listed(shop):
    assert "config/routes.rb:4" in shop.ask("edit", edits=[{"target": "preview", "rename": "peek"}])
    assert "GET /books/{id}/preview" in routes(shop)


def test_a_filter_is_its_own_controllers_method(shop):
    assert shop.uses(f"{BOOKS}:11:7") == shop.uses("ready?") == [f"{BOOKS}:2"]
    assert possible(shop, f"{BOOKS}:11:7") == []


def test_a_filter_selects_the_tests_that_request_its_routes(shop):
    shop.write({"spec/models/book_spec.rb": 'RSpec.describe("Book") { it("is") {} }\n'})
    selected = shop.ask("impact", targets=["sign_in"])
    assert "spec/requests/books_spec.rb" in selected
    assert "spec/models/book_spec.rb" not in selected
