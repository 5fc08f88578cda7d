"""How tests in Go drive a program from outside."""

from lodemap_index.languages.rules import Driver

DRIVERS = (
    Driver("client", r"\bhttptest\.New\w+\(|\.ServeHTTP\(|\bapp\.Test\(|\bbufconn\.Listen\("),
    Driver("command", r"\.SetArgs\(|\.Execute(C|Context)?\((ctx)?\)", needs="cobra"),
    Driver(
        "process",
        r"""\bexec\.Command(Context)?\((?!(\w+, *)?"git")|\b(testscript\.Run|gexec\.(Start|Build)"""
        r"|icmd\.Run\w*|os\.StartProcess)\(",
    ),
    Driver(
        "network",
        r"\bhttp\.(Get|Post|PostForm|Head|DefaultClient\.Do)\(|\bhttp\.Client\{"
        r"|\b(net\.Dial\w*|grpc\.(Dial\w*|NewClient))\(",
    ),
    Driver("browser", r"\b(chromedp\.Run|rod\.New|playwright\.Run|selenium\.NewRemote)\("),
)
