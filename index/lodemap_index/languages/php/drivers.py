"""How tests in PHP drive a program from outside."""

from lodemap_index.languages.rules import Driver

DRIVERS = (
    Driver(
        "client",
        r"\$this\s*->(get|post|put|patch|delete|call|json|actingAs)(Json)?\(|::createClient\("
        r"|\$client->request\(|\bLivewire::test\("
        r"""|->(get|post|put|patch|delete)(Json)?\(\s*(["']/|route\()""",
    ),
    Driver(
        "container",
        r"::bootKernel\(|::getContainer\(|\bIlluminate\\Foundation\\Testing\\TestCase\b",
    ),
    Driver("command", r"->artisan\(|\bArtisan::call\(|\bnew (Command|Application)Tester\("),
    Driver(
        "process",
        r"\bnew Process\(|\bProcess::fromShellCommandline\("
        r"|(?<![>:\w$])(exec|shell_exec|proc_open|passthru|system)\(",
    ),
    Driver("network", r"\bcurl_exec\(|\bnew Client\(", needs="GuzzleHttp curl_exec"),
    Driver("browser", r"->browse\(|::createPantherClient\(|\$I->amOnPage\("),
)
