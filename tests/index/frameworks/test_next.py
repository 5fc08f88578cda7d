from tests.support.routes import routes

SITE = {
    "web/package.json": '{"dependencies": {"next": "15"}}',
    "web/src/app/layout.tsx": "export default function RootLayout() {}\n",
    "web/src/app/page.tsx": """\
export default function Home({ id }) {
  return <a href={`/books/${id}`}>a book</a>;
}
""",
    "web/src/app/(shop)/books/[isbn]/page.tsx": "export default function Book() {}\n",
    "web/src/app/(shop)/books/card.tsx": "export default function Card() {}\n",
    "web/src/app/docs/[[...slug]]/page.tsx": 'export { default } from "../../page";\n',
    "web/src/app/@bar/books/[isbn]/page.tsx": "export default function Bar() {}\n",
    "web/src/app/_drafts/page.tsx": "export default function Draft() {}\n",
    "web/src/app/api/books/route.ts": """\
export async function GET() {}
const add = () => {};
export { add as POST };
export function helper() {}
""",
    "web/src/pages/_app.tsx": "export default function App() {}\n",
    "web/src/pages/old/index.tsx": "export default function Old() {}\n",
    "web/src/pages/api/[id].ts": "export default function handle() {}\n",
    "other/app/page.tsx": "export default function Other() {}\n",
}


def test_files_are_routes(project):
    project.write(SITE)
    assert routes(project) == {
        "GET /": "Home",
        "GET /books/{isbn}": "Book",
        "GET /docs": "Home",
        "GET /docs/{slug...}": "Home",
        "GET /api/books": "GET",
        "POST /api/books": "add",
        "GET /old": "Old",
        "ANY /api/{id}": "handle",
    }


def test_a_link_uses_its_page(project):
    project.write(SITE)
    assert project.uses("Book") == ["web/src/app/page.tsx:2"]


def test_the_base_path_goes_before_every_route(project):
    project.write({**SITE, "web/next.config.js": 'module.exports = { basePath: "/shop" };\n'})
    assert {"GET /shop", "GET /shop/old"} < set(routes(project))


def test_an_application_need_not_mention_the_framework_in_its_code(project):
    project.write(
        {
            "package.json": '{"dependencies": {"next": "15"}}',
            "app/api/books/route.ts": "export function GET() {}\n",
        }
    )
    assert routes(project) == {"GET /api/books": "GET"}
