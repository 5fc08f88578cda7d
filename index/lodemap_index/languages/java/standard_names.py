"""The JDK's common classes, for when its sources are not at hand."""

from lodemap_index.languages.java.java_lang import JAVA_LANG
from lodemap_index.languages.rules import word_set

_COMMON = {
    "java.io": "BufferedInputStream BufferedOutputStream BufferedReader BufferedWriter"
    " ByteArrayInputStream ByteArrayOutputStream Closeable DataInputStream DataOutputStream"
    " EOFException File FileInputStream FileNotFoundException FileOutputStream FileReader"
    " FileWriter IOException InputStream InputStreamReader ObjectInputStream ObjectOutputStream"
    " OutputStream OutputStreamWriter PrintStream PrintWriter Reader Serial Serializable"
    " StringReader StringWriter UncheckedIOException UnsupportedEncodingException Writer",
    "java.lang.annotation": "Annotation Documented ElementType Inherited Repeatable Retention"
    " RetentionPolicy Target",
    "java.lang.ref": "PhantomReference ReferenceQueue SoftReference WeakReference",
    "java.lang.reflect": "Constructor Field InvocationHandler InvocationTargetException Method"
    " Modifier ParameterizedType",
    "java.math": "BigDecimal BigInteger MathContext RoundingMode",
    "java.net": "HttpURLConnection InetAddress InetSocketAddress MalformedURLException ServerSocket"
    " Socket URI URISyntaxException URL URLClassLoader URLConnection URLDecoder URLEncoder",
    "java.net.http": "HttpClient HttpRequest HttpResponse",
    "java.nio": "ByteBuffer ByteOrder CharBuffer",
    "java.nio.charset": "Charset StandardCharsets",
    "java.nio.file": "FileSystems Files Path Paths StandardCopyOption StandardOpenOption",
    "java.security": "MessageDigest NoSuchAlgorithmException SecureRandom",
    "java.sql": "Connection Date DriverManager PreparedStatement ResultSet SQLException",
    "java.text": "DateFormat DecimalFormat MessageFormat NumberFormat ParseException"
    " SimpleDateFormat",
    "java.time": "Clock DayOfWeek Duration Instant LocalDate LocalDateTime LocalTime Month"
    " OffsetDateTime Period Year YearMonth ZoneId ZoneOffset ZonedDateTime",
    "java.time.format": "DateTimeFormatter DateTimeParseException",
    "java.time.temporal": "ChronoUnit",
    "java.util": "AbstractList AbstractMap ArrayDeque ArrayList Arrays Base64 BitSet Calendar"
    " Collection Collections Comparator ConcurrentModificationException Date Deque EnumMap EnumSet"
    " Enumeration HashMap HashSet IdentityHashMap Iterator LinkedHashMap LinkedHashSet LinkedList"
    " List ListIterator Locale Map NavigableMap NavigableSet NoSuchElementException Objects"
    " Optional OptionalDouble OptionalInt OptionalLong PriorityQueue Properties Queue Random"
    " ResourceBundle Scanner ServiceLoader Set SortedMap SortedSet Spliterator Stack StringJoiner"
    " StringTokenizer TimeZone TreeMap TreeSet UUID Vector WeakHashMap",
    "java.util.concurrent": "BlockingQueue Callable CompletableFuture CompletionException"
    " CompletionStage ConcurrentHashMap ConcurrentLinkedQueue ConcurrentMap CopyOnWriteArrayList"
    " CountDownLatch ExecutionException Executor ExecutorService Executors Future"
    " LinkedBlockingQueue ScheduledExecutorService Semaphore ThreadFactory ThreadLocalRandom"
    " TimeUnit TimeoutException",
    "java.util.concurrent.atomic": "AtomicBoolean AtomicInteger AtomicLong AtomicReference"
    " LongAdder",
    "java.util.concurrent.locks": "Lock ReadWriteLock ReentrantLock ReentrantReadWriteLock",
    "java.util.function": "BiConsumer BiFunction BiPredicate BinaryOperator BooleanSupplier"
    " Consumer Function IntFunction Predicate Supplier ToIntFunction UnaryOperator",
    "java.util.regex": "Matcher Pattern",
    "java.util.stream": "Collector Collectors DoubleStream IntStream LongStream Stream"
    " StreamSupport",
}
_NAMESAKES = {"java.awt": "List", "java.lang.classfile": "Annotation", "java.text": "Annotation"}
"""The classes of other `java.` packages that bear one of the names above."""

_NESTED_TOO = word_set("Field Modifier TimeoutException")
"""Of the names above, those that a class of a `java.` package has for a member type."""
_MEMBER_TYPES = word_set(
    "AbortPolicy AsynchronousCompletionTask Builder CallerRunsPolicy Control DiscardOldestPolicy"
    " DiscardPolicy Entry EnumDesc Field GetField KeySetView OfDouble OfInt OfLong OfPrimitive"
    " PutField ReadLock SimpleEntry SimpleImmutableEntry State UncaughtExceptionHandler WriteLock"
    " BodyHandler BodyHandlers BodyPublisher BodyPublishers BodySubscriber BodySubscribers"
    " Characteristics DoubleMapMultiConsumer Info IntMapMultiConsumer LongMapMultiConsumer"
    " PushPromiseHandler Redirect ResponseInfo Style Version"
)
"""Those of the classes above and in `java.lang` that can be extended."""


def importable() -> list[str]:
    return " ".join(_COMMON.values()).split()


def common_packages(name: str) -> list[str]:
    return [package for package, names in _COMMON.items() if name in names.split()]


def surely_lacks(package: str, name: str) -> bool:
    """Whether a name is that of a common class, and a package of the JDK has none so named."""
    homes = common_packages(name)
    is_there = package in homes or name in _NAMESAKES.get(package, "").split()
    return package.startswith("java.") and bool(homes) and not is_there


def may_have_member_type(package: str, base: str, name: str) -> bool:
    """For a class of a `java.` package."""
    if base in JAVA_LANG or package in common_packages(base):
        return name in _MEMBER_TYPES
    return name in _NESTED_TOO or not common_packages(name)
