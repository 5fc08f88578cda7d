"""The JDK's classes by package, for when its sources are not at hand."""

from lodemap_index.languages.rules import word_set

JAVA_LANG = word_set(
    "AbstractMethodError Appendable ArithmeticException ArrayIndexOutOfBoundsException"
    " ArrayStoreException AssertionError AutoCloseable Boolean BootstrapMethodError Byte"
    " CharSequence Character Class ClassCastException ClassCircularityError ClassFormatError"
    " ClassLoader ClassNotFoundException ClassValue CloneNotSupportedException Cloneable Comparable"
    " Compiler Deprecated Double Enum EnumConstantNotPresentException Error Exception"
    " ExceptionInInitializerError Float FunctionalInterface IO IllegalAccessError"
    " IllegalAccessException IllegalArgumentException IllegalCallerException"
    " IllegalMonitorStateException IllegalStateException IllegalThreadStateException"
    " IncompatibleClassChangeError IndexOutOfBoundsException InheritableThreadLocal"
    " InstantiationError InstantiationException Integer InternalError InterruptedException Iterable"
    " LayerInstantiationException LinkageError Long MatchException Math Module ModuleLayer"
    " NegativeArraySizeException NoClassDefFoundError NoSuchFieldError NoSuchFieldException"
    " NoSuchMethodError NoSuchMethodException NullPointerException Number NumberFormatException"
    " Object OutOfMemoryError Override Package Process ProcessBuilder ProcessHandle Readable Record"
    " ReflectiveOperationException Runnable Runtime RuntimeException RuntimePermission SafeVarargs"
    " ScopedValue SecurityException SecurityManager Short StableValue StackOverflowError"
    " StackTraceElement StackWalker StrictMath String StringBuffer StringBuilder"
    " StringIndexOutOfBoundsException SuppressWarnings System Thread ThreadDeath ThreadGroup"
    " ThreadLocal Throwable TypeNotPresentException UnknownError UnsatisfiedLinkError"
    " UnsupportedClassVersionError UnsupportedOperationException VerifyError VirtualMachineError"
    " Void WrongThreadException"
)

_COMMON = {
    "java.io": "BufferedInputStream BufferedOutputStream BufferedReader BufferedWriter"
    " ByteArrayInputStream ByteArrayOutputStream Closeable DataInputStream DataOutputStream"
    " EOFException File FileInputStream FileNotFoundException FileOutputStream FileReader"
    " FileWriter IOException InputStream InputStreamReader ObjectInputStream ObjectOutputStream"
    " OutputStream OutputStreamWriter PrintStream PrintWriter Reader Serial Serializable"
    " StringReader StringWriter UncheckedIOException UnsupportedEncodingException Writer",
    "java.lang.annotation": "Annotation Documented ElementType Inherited Repeatable Retention"
    " RetentionPolicy Target",
    "java.lang.ref": "SoftReference WeakReference",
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
    "java.util.concurrent.atomic": "AtomicBoolean AtomicInteger AtomicLong AtomicReference LongAdder",
    "java.util.concurrent.locks": "Lock ReadWriteLock ReentrantLock ReentrantReadWriteLock",
    "java.util.function": "BiConsumer BiFunction BiPredicate BinaryOperator BooleanSupplier"
    " Consumer Function IntFunction Predicate Supplier ToIntFunction UnaryOperator",
    "java.util.regex": "Matcher Pattern",
    "java.util.stream": "Collector Collectors DoubleStream IntStream LongStream Stream"
    " StreamSupport",
}
_NAMESAKES = {"java.awt": "List"}
"""The classes of other `java.` packages that bear one of the names above."""

MEMBER_TYPES = word_set(
    "Entry SimpleEntry SimpleImmutableEntry State UncaughtExceptionHandler Builder EnumDesc"
    " OfInt OfLong OfDouble OfPrimitive GetField PutField KeySetView Control Completion"
    " AsynchronousCompletionTask AbortPolicy CallerRunsPolicy DiscardPolicy DiscardOldestPolicy"
    " ReadLock WriteLock Field Style Attribute Redirect Version Kind Modifier"
)
"""Those that a class inherits from one of the common classes, or from one in `java.lang`."""


def common_packages(name: str) -> list[str]:
    return [package for package, names in _COMMON.items() if name in names.split()]


def surely_lacks(package: str, name: str) -> bool:
    """Whether a name is that of a common class, and a package of the JDK has none so named."""
    homes = common_packages(name)
    is_there = package in homes or name in _NAMESAKES.get(package, "").split()
    return package.startswith("java.") and bool(homes) and not is_there
