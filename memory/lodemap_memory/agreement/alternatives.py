"""Things of which a project takes one for a purpose: two test runners, two ends of a scale.

A line is a dimension and its values, and `/` parts the spellings of one value. A spelling with a
capital is also an everyday word, and counts only when it is written as a name.
"""

TOOLS = """
database: postgres/postgresql/pg, mysql, mariadb, sqlite, mongodb/mongo, dynamodb, cassandra,
    Oracle, sql server/mssql, cockroachdb, firestore, Spanner, couchdb
warehouse: bigquery, Snowflake, redshift, clickhouse, databricks, duckdb
cache: redis, memcached, valkey
broker: kafka, rabbitmq, sqs, nats, pubsub, Pulsar, kinesis, activemq, redis
job runner: celery, sidekiq, resque, rq, dramatiq, bullmq, Temporal, airflow, dagster, Prefect,
    cron
search engine: elasticsearch, opensearch, solr, algolia, meilisearch, typesense
cloud: aws, gcp/google cloud, azure, heroku, vercel, netlify, fly.io, digitalocean, hetzner,
    Render, read the docs, github pages, cloudflare pages, on premises/on prem/bare metal
cdn: cloudflare, cloudfront, fastly, akamai
orchestrator: slurm, kubernetes/k8s/eks/gke, ecs/fargate, Nomad, Swarm, Lambda, cloud run, vm/ec2
provisioner: terraform, pulumi, cloudformation, cdk, ansible, Puppet, Chef
manifest tool: Helm, kustomize
container tool: docker, podman
base image: Alpine, debian, ubuntu, distroless, centos, fedora
proxy: nginx, apache, caddy, traefik, haproxy, Envoy
app server: gunicorn, uwsgi, uvicorn, Puma, Unicorn, tomcat, Jetty
ci service: jenkins, github actions, gitlab ci, circleci, travis, buildkite, teamcity,
    azure pipelines, bitrise
forge: github, gitlab, bitbucket, gerrit
tracker: jira, Linear, github issues, trello, asana, youtrack, bugzilla
wiki: confluence, Notion, google docs
meeting: Zoom, google meet, microsoft teams
chat: Slack, discord, microsoft teams, mattermost
pager: pagerduty, opsgenie
error service: Sentry, rollbar, bugsnag, crashlytics, honeybadger
monitor: datadog, prometheus, new relic, cloudwatch, splunk, loki, Honeycomb, statsd, jaeger,
    zipkin
analytics service: mixpanel, Amplitude, google analytics, posthog, Plausible, matomo
payment service: Stripe, braintree, paypal, adyen, Paddle, Square
mail service: sendgrid, mailgun, ses, Postmark, mailchimp
identity service: auth0, okta, keycloak, cognito, Clerk, firebase auth
flag service: launchdarkly, Unleash, flagsmith
javascript packager: npm, yarn, pnpm, bun
python packager: pip, poetry, uv, pipenv, conda, pdm, Hatch
apple packager: cocoapods, carthage, swift package manager/spm/swiftpm
build tool: maven, gradle, bazel, Ant, sbt, cmake, meson, Make/makefile, Just/justfile, autotools
monorepo tool: nx, turborepo, lerna, Rush
update bot: dependabot, Renovate
deployer: ansible, argocd/argo cd/argo, Flux, spinnaker, capistrano
game engine: Unity, Unreal, godot
async runtime: tokio, async std, asyncio, Trio, gevent
injector: Dagger, Hilt, koin, guice
logger: winston, pino, log4j, logback, Zap, logrus, slog, structlog, loguru, serilog
rtos: freertos, Zephyr
runtime: node/nodejs/node.js, deno, bun
design tool: figma, Sketch
chart library: d3, chart.js, recharts, plotly, matplotlib
sms service: twilio, vonage
map service: mapbox, google maps
template engine: jinja/jinja2, Handlebars, erb, haml, Mustache
bundler: webpack, vite, Rollup, esbuild, Parcel, turbopack
test runner: jest, vitest, mocha, jasmine, pytest, unittest, rspec, minitest, junit, testng, xunit,
    nunit
browser driver: cypress, playwright, selenium, puppeteer, webdriverio, detox, maestro, appium
formatter: Black, ruff, yapf, autopep8, prettier, biome, dprint
linter: flake8, pylint, ruff, eslint, tslint, biome, oxlint
type checker: mypy, pyright, pyre
doc tool: mkdocs, Sphinx, docusaurus, hugo, jekyll, mdbook, vitepress, gatsby
translation service: crowdin, lokalise, transifex, weblate
hook manager: husky, lefthook, Overcommit
release tool: semantic release, changesets, release please, goreleaser
version manager: nvm, asdf, mise, Volta, pyenv
component kit: material ui/mui, chakra, ant design, shadcn, mantine
data client: react query/tanstack query, swr, Apollo, Relay, urql
meta framework: next.js/nextjs, Remix, nuxt, astro, sveltekit
cms: wordpress, Contentful, strapi, drupal, Sanity
help desk: zendesk, Intercom, freshdesk
registry: docker hub, ecr, ghcr, gcr, artifactory, Nexus, Quay
mocking tool: mockito, mockk, moq, nsubstitute, sinon
json library: jackson, gson, moshi, newtonsoft, system.text.json
mobile store: Room, Realm, core data, swiftdata
experiment tracker: mlflow, wandb, tensorboard
load tester: k6, Locust, jmeter, gatling
cli library: argparse, Click, typer, Cobra, Clap
service mesh: istio, linkerd
region: US/usa/united states, eu/europe, uk, asia
app pattern: mvc, mvvm, mvi, Viper
language: python, java, kotlin, Go/golang, rust, ruby, php, scala, Swift, objective c, c#, c++,
    elixir, typescript, javascript/node.js/nodejs, Dart, bash, lua, perl
compiler: gcc, clang, msvc
view library: React, vue, angular, svelte, jquery, Ember, htmx
mobile toolkit: swiftui, uikit, jetpack compose/Compose, xml layout, Flutter, react native
web framework: django, flask, fastapi, Rails, sinatra, Express, fastify, koa, nestjs, Spring,
    laravel, symfony, Gin, actix, axum
state library: redux, zustand, mobx, Recoil, jotai, pinia, vuex
styling: tailwind, css modules, styled components, sass/scss, Emotion, Bootstrap
orm: sqlalchemy, prisma, typeorm, sequelize, drizzle, hibernate, jooq, diesel, sqlx, gorm, dapper
migrator: alembic, flyway, liquibase
http client: axios, httpx, aiohttp, urllib, okhttp
date library: Moment/moment.js, dayjs/day.js, date fns, luxon
validator: zod, yup, joi, pydantic, marshmallow
ml library: pytorch/torch, tensorflow, jax
data frame: pandas, polars
licence: mit, apache, gpl, agpl, lgpl, bsd, mpl, proprietary
"""

CONVENTIONS = """
format: json, xml, yaml/yml, toml, csv, parquet, protobuf/protocol buffers, avro, msgpack, ini,
    plain text/plaintext, pickle, xlsx/excel, pdf, html
markup: markdown, restructuredtext/rst, asciidoc
image format: png, jpeg/jpg, webp, svg, avif, gif
compression: gzip, zstd, brotli, lz4, Snappy, bzip2, xz
encoding: utf 8/utf8, utf 16, latin 1/iso 8859 1, ascii, windows 1252/cp1252
protocol: grpc, Rest/restful/plain http, graphql, soap, websocket, sse/server sent events, poll,
    mqtt, webhook
transport: tcp, udp
scheme: https, plain http
key algorithm: rsa, ed25519, ecdsa
cipher: aes, chacha20, des
bus: usb, uart, spi, i2c, bluetooth/ble, wifi, ethernet, over the air
password hash: crc32, blake3, bcrypt, argon2/argon2id, scrypt, pbkdf2, md5, sha1/sha 1,
    sha256/sha 256, sha512
credential: jwt, session cookie/cookie session/server session, api key, oauth/oauth2, saml,
    basic auth, mtls/mutual tls
key type: uuid/guid, ulid, auto increment/autoincrement/sequential/serial/bigserial
number type: integer/int/bigint, float/floating point, decimal, string
money unit: cent/minor unit/penny, dollar/usd, euro/eur, gbp
time unit: second, millisecond/ms, microsecond, nanosecond, minute
measure: gram, kilogram/kg, pound, ounce, metre/meter, kilometre/kilometer/km, mile, feet, inch,
    centimetre/centimeter/cm, millimetre/millimeter/mm
angle: degree, radian
temperature: celsius, fahrenheit, kelvin
length unit: px/pixel, rem, em
time zone: utc/gmt, local/local time/local timezone/local time zone, cet, est, pst, pacific,
    eastern
time format: iso 8601/iso/rfc 3339, epoch/unix timestamp/unix time
letter case: camelcase/camel case, snake_case/snake case, kebab case, pascalcase/pascal case,
    uppercase/upper case, lowercase/lower case, title case, sentence case
separator: comma, semicolon, tab, pipe, space
quote: single quote, double quote
line end: lf, crlf
byte order: big endian/network byte order, little endian
spelling: american/us english, british/uk english
tongue: english, german, french, spanish, japanese, chinese
mood: past tense, imperative, present tense
grammatical number: singular, plural
merge style: squash, rebase, merge commit, fast forward
main branch: main, master, develop, trunk
versioning: semver/semantic, calver/calendar/date based
pagination: offset, cursor/keyset
module system: esm/es module, commonjs/cjs
processor: cpu, gpu, tpu
architecture: x86/x86_64/amd64, arm/arm64/aarch64
weekday: monday, tuesday, wednesday, thursday, friday, saturday, sunday
log level: Debug, Info, Warn, Trace
argument style: positional, keyword
stream: stdout, stderr
isolation: serializable, read committed, repeatable read
branching: trunk based, gitflow/git flow
rounding: half up/round up, half even/half to even/banker, round down/truncate/floor
delivery: at least once, at most once, exactly once
eviction: lru, lfu, fifo, lifo
repository layout: monorepo, polyrepo/separate repository/own repository/separate repo/own repo
service layout: monolith, microservice
theme: dark, light
colour: red, green, blue, yellow, orange, purple, grey/gray
docstring style: google style, numpy style, sphinx style
release style: blue green, rolling, canary
failure style: raise/throw/exception/panic/crash,
    return none/return null/return nil/return undefined, return empty/return an empty,
    error code/return error/return an error/return a result/return false
"""

OPPOSITES = """
timing: synchronous/sync/blocking, asynchronous/async/background/non blocking
agency: manual/by hand/hand written/handwritten/hand edit, automatic/automated/auto/generated
bound: inclusive, exclusive
binding: static, dynamic
eagerness: eager/at startup/on startup/at boot/up front/upfront/preload,
    lazy/lazily/on demand/on first use,
    on every request/on each request/on every call/on each call
exposure: public/publicly/open source/open to everyone/open to anyone,
    private/internal only/closed source/invite only/vpn
side: client side/by the client/on the client/in the browser/on the device/in the frontend,
    server side/on the server/in the backend/on the backend/by the server
distance: local, remote
direction: ascending/oldest, descending/newest/most recent
concurrency: parallel/concurrent/simultaneous/multi threaded/multithreaded,
    sequential/serial/one at a time/single threaded/one by one/one after another
deletion: soft, hard/permanent
path style: absolute, relative
index base: zero based/0 based/zero indexed/0 indexed, one based/1 based/one indexed/1 indexed
pinning: pin/exact, range/caret/floating/unpinned
locking: optimistic, pessimistic
state: stateful, stateless
consent: opt in, opt out
failure mode: fail open, fail closed
consistency: strongly consistent/strong consistency, eventually consistent/eventual consistency
access: read only/readonly, writable/writeable/read write
realism: mock/stub/fake/simulated, real
export style: default export, named export
component style: class component/class based, function component/functional/function based
strictness: strict, lenient/loose/lax
depth: shallow, deep
reliability: flaky/unstable/experimental, stable/reliable
position: first, last
writing: write through, write back/write behind
freedom: free form, structured
truth: true, false
size: small/tiny, large/big/huge
height: high, low
coupling: tightly, loosely
centre: centralized/centralised/central, distributed/decentralized/decentralised
embedding: embedded/bundled/vendored, external/downloaded
formality: formal, informal/casual
safety: blacklist/blocklist/denylist, whitelist/allowlist
completeness: partial, atomic/all or nothing
randomness: random/randomly/randomized/shuffled, deterministic/alphabetical
sql style: raw sql/plain sql, orm
waiting: callback, promise/await
hand: left, right
edge: top, bottom
extent: incremental, from scratch/full rebuild/full refresh/full reload/in full
sharing: shared, dedicated/a separate/its own/their own
cost: free of charge, paid
outcome: fail/abort/fatal, succeed/still pass
length: short/brief/concise/terse, long/detailed/verbose
speed: fast/quick, slow
weight: thin, fat
backoff: exponential, fixed/constant, linear
scaling: horizontal, vertical
nesting: flat, nested
persistence: durable, ephemeral/transient/temporary/volatile
reach: global/globally
origin: in house/ourselves/self hosted/home grown/homegrown/hand rolled,
    third party/managed service/saas
immediacy: immediately/instantly/real time/realtime, batch/delayed/deferred
transfer: stream, buffer/into memory
comparison: by value, by reference
orientation: portrait, landscape
explicitness: explicit, implicit
affix: prefix, suffix
fold: collapsed, expanded
scheduling: preemptive, cooperative
breadth: wide/broad, narrow
connection: online, offline
wiring: wired, wireless
distribution: monolithic, modular
translation: compiled ahead/ahead of time/aot, just in time/jit
typing: strongly typed, weakly typed
normal form: normalized, denormalized/denormalised
loss: lossless, lossy
key kind: symmetric, asymmetric
density: dense, sparse
interaction: interactive, headless
billing: prepaid, postpaid
taxing: gross, net
sizing: fixed size/fixed width/fixed length, variable size/variable width/variable length
update style: in place, copy on write/new copy/returns a copy
insertion: append, prepend
traversal: depth first, breadth first
storage order: row major, column major
logic level: active high, active low
tenancy: single tenant, multi tenant/multitenant
moment: at build time/at compile time, at runtime/at run time
openness: open, closed
way: push, pull
channel: sms, email
winner: first write wins/first wins, last write wins/last wins/last writer wins
"""

PLACES = """
place: bigquery, clickhouse, Snowflake, elasticsearch, kafka, postgres/postgresql/pg, mysql,
    sqlite, mongodb/mongo, dynamodb, redis, memcached, s3, gcs, memory/ram,
    disk/filesystem/file system, heap, stack, cookie, localstorage/local storage, sessionstorage,
    keychain, Vault, 1password, secrets manager, environment variable/env var/.env,
    git/repo/repository, wiki, header, query string/query parameter/query param/url, body,
    database/db, stdout, stderr
"""
"""They exclude each other only as where something is: a service may well use two of them."""

SETTINGS = """
environment: production/prod, staging, development/dev/locally, ci, test, sandbox, preview
platform: linux, macos/mac, windows, ios, android, web, desktop
method: Get, Post, Put, Patch, Delete
level of test: unit, integration, e2e/end to end, smoke
build type: debug build, release build
tier: frontend/front end, backend/back end
age: new, old/legacy
flow: inbound/incoming, outbound/outgoing
"""
"""Where a claim holds. Claims about two of these do not meet."""
