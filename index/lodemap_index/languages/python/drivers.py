"""How tests in Python drive a program from outside."""

from lodemap_index.languages.rules import Driver

_VERB = r"(get|post|put|patch|delete|head|options|request|stream)"
_FRAMEWORKS = (
    "django rest_framework flask quart werkzeug fastapi starlette litestar falcon sanic aiohttp"
    " tornado webtest"
)

DRIVERS = (
    # Django's test cases, and pytest's plug-ins, hand a test a client that no code here makes.
    Driver(
        "client",
        rf"\bself\.(async_)?client\b|client\.({_VERB}|open|generic|ws_connect|simulate_\w+)\("
        r"|\bdef \w+\([^)]*?\b((admin_|async_|aiohttp_)?client|django_app)\b"
        r"|\b(API|Async|AsyncAPI)?Client\(",
        needs=_FRAMEWORKS,
    ),
    Driver(
        "client",
        r"\b(Test(Async)?Client|AsyncTestClient|TestApp|[AW]SGITransport|create_test_client"
        r"|(Websocket|Http|Application)Communicator)\(|\.(test|asgi)_client\b"
        r"|\bclass .*\b(AsyncHTTPTestCase|AioHTTPTestCase|WebTest)\b",
    ),
    Driver(
        "command",
        r"\b(CliRunner|test_cli_runner|call_command|execute_from_command_line|CommandTester"
        r"|ApplicationTester)\(|\brunpy\.run_|\bcli_runner\.invoke\(|\.runpytest(_inprocess)?\(",
    ),
    Driver(
        "process",
        r"\b(subprocess\.(run|call|check_\w+|Popen|get\w*output)|create_subprocess_\w+"
        r"|os\.(system|popen|posix_spawnp?|spawn\w+)|pexpect\.(spawn|run)|script_runner\.run"
        r"""|runpytest_subprocess|xprocess\.ensure)\((?!\s*[\[(]?\s*["']git\b)"""
        r"|\bfrom subprocess import\b(?=[\w\s,(]{0,200}?\b(run|call|check_\w+|Popen)\b)",
    ),
    Driver(
        "network",
        rf"\b(requests|httpx)\.({_VERB}|Session|(Async)?Client)\((?![^)]*\b(app|transport)=)"
        r"|\b(urlopen|HTTPS?Connection|aiohttp\.ClientSession|websockets\.connect"
        r"|grpc\.(aio\.)?insecure_channel)\(",
    ),
    Driver("client", r"\b(Async)?Client\([^)]*\b(app|transport)=", needs="httpx"),
    Driver(
        "browser",
        r"\bwebdriver\.[A-Z]\w+\(|\b(WebDriver|a?sync_playwright)\(|\bpage\.goto\("
        r"|\b(selenium|driver)\.get\(|\bbrowser\.(visit|get|new_\w+)\(",
        needs="selenium playwright splinter live_server",
    ),
    Driver("browser", r"\bdef \w+\([^)]*?\bpage: *Page\b", needs="playwright"),
    Driver("client", r"\blive_server(_url)?\b"),
)

KEPT_CLIENT = r"\s*(?:self|cls)\.(\w+)(?:: *[\w.]+)? *= *[\w.]*(?:[cC]lient|App)\([^()]*\)\s*"
