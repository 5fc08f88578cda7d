"""The names that JavaScript's runtimes and tools make global, for when their types are not here."""

import re

from lodemap_index.languages.rules import word_set

_OF_THE_LANGUAGE = """
    AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array
    BigUint64Array Boolean DataView Date DisposableStack Error EvalError FinalizationRegistry
    Float16Array Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array Intl
    Iterator JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp
    Set SharedArrayBuffer String SuppressedError Symbol SyntaxError Temporal TypeError URIError
    Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly
    arguments decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval globalThis
    isFinite isNaN parseFloat parseInt undefined unescape this const intrinsic bigint
"""
_OF_THE_COMPILER = """
    ArrayBufferLike ArrayBufferView ArrayLike AsyncDisposable AsyncGenerator AsyncIterable
    AsyncIterableIterator AsyncIterator Awaited CallableFunction Capitalize ClassDecorator
    ConcatArray ConstructorParameters Disposable ErrorOptions Exclude Extract FlatArray Generator
    IArguments ImportMeta InstanceType Iterable IterableIterator IteratorObject IteratorResult
    Lowercase MethodDecorator NewableFunction NoInfer NonNullable Omit OmitThisParameter
    ParameterDecorator Parameters Partial Pick PromiseLike PropertyDecorator PropertyDescriptor
    PropertyDescriptorMap PropertyKey ProxyHandler Readonly ReadonlyArray ReadonlyMap ReadonlySet
    Record Required ReturnType TemplateStringsArray ThisParameterType ThisType
    TypedPropertyDescriptor Uncapitalize Uppercase WeakKey JSX NodeJS
"""
_OF_SERVERS = """
    Buffer BufferEncoding Bun Deno NodeModule NodeRequire __dirname __filename clearImmediate
    exports gc global module process require setImmediate
"""
_OF_BROWSERS = """
    AbortController AbortSignal Animation Attr Audio Blob Body BroadcastChannel CSS Cache Clipboard
    Comment Console Credential Crypto CryptoKey CustomEvent DOMException DOMParser Document Element
    Event EventListener EventSource EventTarget File FileList FileReader FormData Headers History
    Image Keyboard Keyframe Location Lock MessageChannel MessageEvent MessagePort Navigator Node
    NodeList Notification Option Performance Permissions Plugin Range ReadableStream Report Request
    RequestInfo RequestInit Response ResponseInit Screen Selection Storage Text TextDecoder
    TextEncoder Touch TransformStream Transformer URL URLSearchParams WebSocket Window Worker
    WritableStream XMLHttpRequest MouseEvent KeyboardEvent FocusEvent DragEvent TouchEvent
    PointerEvent WheelEvent ClipboardEvent InputEvent UIEvent ErrorEvent CloseEvent
    addEventListener alert atob blur btoa caches cancelAnimationFrame cancelIdleCallback
    clearInterval clearTimeout clients close closed confirm console cookieStore createImageBitmap
    crossOriginIsolated crypto customElements devicePixelRatio dispatchEvent document event
    external fetch focus frameElement frames getComputedStyle getSelection history importScripts
    indexedDB innerHeight innerWidth isSecureContext length localStorage location locationbar
    matchMedia menubar moveBy moveTo name navigation navigator open opener orientation origin
    outerHeight outerWidth pageXOffset pageYOffset parent performance postMessage print prompt
    queueMicrotask registration removeEventListener reportError requestAnimationFrame
    requestIdleCallback resizeBy resizeTo scheduler screen screenLeft screenTop screenX screenY
    scroll scrollBy scrollTo scrollX scrollY scrollbars self sessionStorage setInterval setTimeout
    showDirectoryPicker showOpenFilePicker showSaveFilePicker skipWaiting speechSynthesis status
    statusbar stop structuredClone toolbar top trustedTypes visualViewport window
    registerProcessor sampleRate currentFrame currentTime
"""
PREDECLARED = word_set(_OF_THE_LANGUAGE + _OF_THE_COMPILER + _OF_SERVERS + _OF_BROWSERS)

OF_MOST_RUNNERS = word_set("afterAll afterEach beforeAll beforeEach describe expect it test")
OF_RUNNERS = {
    "jest|react-scripts|bun": word_set("fail fdescribe fit jest xdescribe xit xtest"),
    "mocha|cypress|wdio|karma": word_set(
        "Mocha Chai after assert before chai context mocha setup should sinon specify suite"
        " suiteSetup suiteTeardown teardown xcontext xdescribe xit"
    ),
    "jasmine": word_set(
        "expectAsync fail fdescribe fit jasmine pending spyOn spyOnProperty xdescribe xit"
    ),
    "cypress": word_set("Cypress cy"),
    "qunit": word_set("QUnit"),
    "detox|protractor|wdio|jest-puppeteer": word_set("browser by device element page waitFor"),
    "vitest": word_set(
        "assert assertType expectTypeOf onTestFailed onTestFinished suite vi vitest"
    ),
}
"""By the words in the names of their packages."""
OF_TEST_RUNNERS = OF_MOST_RUNNERS.union(*OF_RUNNERS.values())
OF_COMPONENTS = re.compile(
    r"define(Props|Emits|Expose|Model|Options|Slots|Page\w*)|withDefaults|\$.*|Astro|Fragment"
)
"""What the compilers of Vue, Svelte and Astro supply."""

MAY_BE_GLOBAL = re.compile(
    # The web's thousands of interfaces and dictionaries, by their families.
    r"(HTML|SVG|CSS|DOM|IDB|RTC|WebGL|WEBGL|OES|EXT|KHR|OVR|ANGLE|GPU|XR|MIDI|USB|HID|XML|XPath|XSLT"
    r"|URL|VTT|GL|IIR|MathML|Abort|Abstract|Aes|Algorithm|Analyser|Animation|Async|Audio|Authenticat"
    r"|Barcode|Biquad|Blob|Bluetooth|Buffer|Cache|Canvas|Channel|Child|Class|Client|Clipboard|Color"
    r"|Compression|Computed|Constrain|Cookie|Credential|Crypto|Custom|Data|Decompression|Decorator"
    r"|Dedicated|Device|Document|Ec|Element|Encoded|Event|Extendable|File|Font|Form|Frame|Fullscreen"
    r"|Gamepad|Generic|Geolocation|Global|Headers|Highlight|Hkdf|Hmac|Idle|Image|Import|Insert"
    r"|Intersection|Iterator|Json|Key|Lock|Media|Message|Mime|Mutation|Named|Navigat|Node|Notification"
    r"|Offline|Offscreen|Orientation|Oscillator|Parent|Path|Payment|Pbkdf|Performance|Periodic"
    r"|Permission|Picture|Position|Promise|Proxy|PublicKey|Push|Queuing|Readable|Readonly|Referrer"
    r"|RegExp|Remote|Report|Request|Resize|Response|Rsa|Screen|Scroll|Serial|Service|Shadow|Share"
    r"|Source|Speech|Static|Storage|Stream|Structured|Style|Subtle|Text|Time|Touch|Transfer|Transform"
    r"|Tree|Trusted|Underlying|User|Validity|Video|View|Visual|Void|Wake|Web|Window|Work|Writable"
    r")\w+"
    r"|[A-Z]\w+(Event|Init|Options|Callback|Constructor|Iterator|Function|Node|Element|List|Map|Type"
    r"|State|Mode|Handlers?|Source|Stream|Error|Object|Policy|Info|Params|Context|Strategy|Listener"
    r"|Observer|Timing|Direction|Setting|Rule|Data|Array|Like|Namespace|Range|Entry|Position|Format"
    r"|Configuration|Descriptor|Identifier|Section|Kind|Operation|Preference|Table|Frame|Effect)"
    r"|Algorithm|AutoFill\w*|Base64URLString|BigInteger|Client|EpochTimeStamp|Gamepad|Geolocation"
    r"|Highlight|LargestContentfulPaint|ProcessingInstruction|PropertyIndexedKeyframes|ARIAMixin"
    r"|\w+(EncoderConfig|ColorSpace|Requirement|ReportBody)|Photo\w+|VibratePattern|fonts"
    r"|BuiltinIteratorReturn|CanPlayTypeResult|PropertyDefinition"
    # Those of other hosts, of bundlers, and of libraries that a script tag loads.
    r"|on[a-z]+|webkit\w+|__\w+|[A-Z][A-Z\d]*(_[A-Z\d]+)+|\$+|_|[A-Z]|jQuery|React(DOM)?|Vue|angular"
    r"|ng|d3|THREE|google|gapi|gtag|ga|dataLayer|grecaptcha|chrome|Stripe|moment|bootstrap|Chart"
    r"|define|Express|Electron|Meteor|Ember|wx|uni|ActiveXObject|WScript|EdgeRuntime|Env|Fetcher"
    r"|(KV|D1|R2|Durable|Exported|Scheduled|GM_?)\w*|Queue|Ai|Iterator|Slottable|Animatable|BarProp"
)
"""A name that only a file of types can tell from one that is undefined."""

STANDARD_MODULES = {
    "assert": r"\w*[eE]qual|ok|throws|rejects",
    "fs": r"\w+Sync|promises|\w+File|create\w+Stream",
    "http": "createServer|request",
    "https": "createServer|request",
    "os": "EOL|cpus|homedir|hostname|platform|tmpdir",
    "path": "basename|dirname|extname|isAbsolute|join|normalize|relative|resolve|sep",
    "util": "format|inspect|promisify",
}
"""Node's modules, each with a pattern for the members that tell it from a variable."""
STANDARD_MEMBERS = {
    "child_process": word_set("exec execFile execFileSync execSync spawn spawnSync"),
    "crypto": word_set("createHash createHmac randomBytes randomUUID"),
    "events": word_set("EventEmitter"),
    "fs": word_set(
        "createReadStream createWriteStream existsSync mkdirSync readFileSync readdirSync rmSync"
        " statSync writeFileSync"
    ),
    "fs/promises": word_set("mkdir readFile readdir writeFile"),
    "module": word_set("createRequire"),
    "os": word_set("homedir tmpdir"),
    "path": word_set("basename dirname extname"),
    "url": word_set("fileURLToPath pathToFileURL"),
    "util": word_set("promisify"),
}
"""What Node's modules have under names that mean nothing else."""
