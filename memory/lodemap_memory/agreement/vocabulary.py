"""The English that notes are written in: its small words, its verbs, and words that mean alike.

Entries are parted by commas, and are matched by their stems.
"""

DETERMINERS = """
    a, an, the, our, your, their, its, my, this, these, those, that, all, every, each, any, some,
    both
"""
PRONOUNS = "we, you, i, it, they, them, us, there, anyone, everyone, everything, anything, someone"
AUXILIARIES = """
    is, are, was, were, be, been, being, am, do, does, did, must, should, shall, may, might, can,
    could, will, would, has to, have to, has been, have been, ought to, is to
"""
PREPOSITIONS = """
    in, on, at, for, to, from, with, by, of, into, onto, under, over, through, via, as, inside,
    within, behind, against, across, between, per, during, using, next to, beside, alongside,
    about, than, upon
"""
CONDITIONS = "if, when, whenever, while, where, once the, as long as, provided"
EXCEPTIONS = "without, unless, until, except, outside"
REASONS = """
    because, since, so that, which, otherwise, or else, see, e.g, such as, like, for example,
    as it, as they, due to, in order to, to avoid, to prevent, to keep
"""
BREAKS = "but, so, however, whereas, although, though"
REJECTIONS = "rather than, instead of, in place of, as opposed to"
NEGATIONS = """
    not, no, never, nobody, nothing, neither, nowhere, no longer, no one, avoid, forbid, forbidden,
    ban, prohibit, disallow, discourage, disable, turned off, switched off, turn off, is off,
    are off, default to off, stays off, exclude, omit, skip, free of, stop, off limits, deprecated,
    retired, shut down, decommissioned, discontinued, abandoned, is gone, are gone, was removed,
    were removed, been removed, we removed, was dropped, been dropped, we dropped, was deleted,
    been deleted, has been removed, have been removed, has been dropped, has been deleted,
    we rejected, was rejected, left out, leave out, out of, ignore, bypass, lack, exempt, cease,
    quit, net of, exclusive of, disregard, discard, dispense with, no need, not bother, reject,
    refuse, deny, denied, is broken, are broken, impossible, obsolete, prevent, unable to,
    get rid of, got rid of, stay away from, refrain from, frowned upon, is dead, hate, dislike,
    stripped, redacted, is blocked, are blocked, none
"""
CHANGES = """
    now, anymore, any more, no longer, instead, these days, nowadays, from now on, moved, switched,
    migrated, replaced, changed, upgraded, renamed, raised, lowered, bumped, increased, reduced
"""
"""They say that something else held before."""
SOLE = "only, sole, exclusively, single, all, every, always"
ADDITIONS = "also, too, as well, additionally, in addition, another, again, fallback, fall back"

LIGHT_VERBS = """
    use, have, has, had, get, got, go, goes, went, make, made, keep, kept, put, live, sit, stay,
    remain, exist, belong, hold, held, store, save, persist, base, set, happen, occur, come, take,
    run, ran, handle, process, allow, permit, enable, encourage, include, contain, prefer, want,
    done, work, give, given, provide, carry, follow, treat, apply, perform, host, locate, place,
    serve, move, switch, migrate, replace, change, upgrade, bump, increase, reduce, lower, add,
    write, written, wrote, turn, rely, mandatory, stick, choose, chose, adopt, manage, look, pick,
    leave, access, hit, call, talk, communicate, need, require, support, accept, define, configure,
    land, backed by, end up, enforce, arrive, drive, power, interpret, specify, specified, express,
    represent, implement, supply, operate, reside, found, offer, become, bring, let, try, like,
    favour, favor, recommend
"""
"""They say little of their own: `is kept in`, `lives in` and `goes in` are one claim."""
MANY_VALUED = """
    accept, support, need, require, include, contain, have, has, allow, add, call, depend, import,
    expose, emit, cover, check, handle, provide, export, test, validate, work
"""
"""What is said of one thing with these may be as true of the next."""
VERBS = """
    return none, return null, return nil, return empty, return an error, fail open, fail closed,
    answer, allocate, approve, ask, assume, authenticate, back, begin, block, build, bundle, cache,
    cap, check, close, commit, compare, compile, compress, compute, connect, consume, convert,
    copy, cost, count, cover, create, default, delete, deliver, depend, deploy, describe, download,
    drop, edit, emit, encode, encrypt, end, enforce, evaluate, execute, expect, expire, export,
    expose, fail, fetch, file, fire, flush, format, generate, hash, import, indent, index, inject,
    install, invalidate, last, limit, link, lint, list, listen, load, lock, log, maintain, mean,
    merge, mock, modify, mutate, name, open, own, parse, pass, pin, point, poll, print, produce,
    publish, pull, purge, push, query, raise, swallow, cause, finish, bind, assign, grant, reach,
    read, rebase, rebuild, receive, record, redirect, refresh, reject, release, reload, remove,
    render, report, reset, resolve, respond, restart, retain, retry, return, review, roll, rotate,
    round, route, scale, schedule, seed, send, separate, share, ship, show, sign, sort, speak,
    split, squash, start, sync, tag, target, test, throw, time, touch, track, trigger, trust,
    update, upload, validate, verify, wait, wrap, time out, go out, back up, check in, kick off,
    order, clear, guarantee, scan, license, base, drain, hide, kill, filter, key, shard, partition,
    mount, inherit, extend, batch
"""
NEUTRAL_VERBS = """
    use, have, has, get, go, goes, make, made, keep, kept, put, live, sit, stay, hold, held, store,
    save, set, happen, come, take, run, done, write, written, belong, locate, place, prefer,
    perform, look, stick, follow
"""
"""The light verbs of which one can stand for another, or for none, in a paraphrase."""
PLACING = """
    keep, kept, store, save, hold, held, live, sit, belong, go, goes, put, place, locate, host,
    reside, write, written, move, define, done, happen, handle, manage, track
"""
"""They tell where a thing is, and it is in one place."""
SINGULAR = """
    default, primary, main, format, policy, strategy, style, type, algorithm, unit, prefix,
    convention, scheme, architecture, provider, tool, source, backend, engine, target, language
"""
"""A project has one of each: whatever `the default` is said to be, it is nothing else."""
ITSELF = """
    data, file, row, record, entry, item, object, class, instance, code, value, content, app,
    service, module, package, table, field, site, project, type, function, string, cluster
"""
"""`Session data` is sessions, where `session metadata` is not."""
KEEPING = "keep, kept, store, save, hold, held, persist, take, serve"
KEEPING_ALIKE = "expire, retain, delete, record, limit, log, read, load, cache, track, send, fetch"
"""To say that a thing is kept is to speak of these too, but not of how it is shown or sent on."""
FILLERS = """
    always, just, still, already, currently, please, very, really, simply, whole, entire, entirely,
    here, anywhere, everywhere, throughout, ever, even, yet, then, up, out, off, back, fine, ok,
    okay, good, acceptable, welcome, available, possible, enough, sufficient, plain, directly,
    straight, exactly, around, roughly, approximately, codebase, thing, way, one, ones, other, own,
    same, such, s, time, gotcha, note, todo, decision, rule, remember, reminder, fyi, important,
    mode, right away, not even, afterwards, afterward, itself, themselves, active, today, actually,
    fully, completely, strictly, explicitly, properly, at all, by default
"""

VAGUE = """
    user, data, file, app, client, request, result, service, class, instance, function, type,
    visitor, agent, developer, engineer, contributor, people, team, repo, row, record, entry, item,
    object, module, package, message, call, new, default, size, number, name, format, support,
    version, feature, field, table, setup, process, work, step, source, content, output, string,
    api, block, schedule, pipeline, site, server, cluster, style, policy, strategy, logic, level,
    count, total, case, page, line, rate, limit, single, full, main, current, point, storage,
    mechanism, approach, time, period, duration, interval, tool, library, framework, provider,
    environment, system, value, code, project, layer, body, architecture, model, way, http
"""
"""One note may have these where another on the same thing does without."""

SYNONYMS = """
    app/application, repo/repository, doc/documentation, config/configuration/setting, db/database,
    dependency/dep, directory/folder/dir, pr/prs/pull request/merge request/mr, bug/issue/ticket,
    auth/authentication/authenticate/credential/login/log in/sign in/logged in/signed in,
    user/customer/account, endpoint/route, function/method/helper, field/column/attribute/property,
    id/identifier/primary key, parameter/param/argument/arg, error/failure, email/mail/e mail,
    image/picture/photo, ui/screen/interface, job/task, instance/replica/copy, test/spec/suite,
    plan/tier, character/char, price/money/amount/monetary, timestamp/datetime, flag/toggle,
    limit/threshold/gate/max/maximum/cap/ceiling/quota/capped/length,
    minimum/min/oldest supported/deployment target,
    expire/stop working/expiry/expiration/lifetime/ttl/last/valid for/good for,
    timeout/time out/give up, retain/retention, retry/attempt/retried,
    delete/remove/purge/erase/wipe/prune, build/built/compile/rebuild/rebuilt,
    generate/produce/render/create/regenerate/regeneration,
    deploy/deployment/release/ship/go out/roll out,
    send/pass/sent/deliver/delivery/sender/dispatch/forward, return/answer/respond/reply/yield,
    edit/overwrite/modify/mutate/touch/alter/mutable/editable,
    own/owner/ownership/maintain/maintainer/responsible for, sort/order,
    start/begin/first/kick off, commit/check into/check in/checked in/version control,
    approve/approval/review/reviewer/sign off, ask/confirm/confirmation/permission,
    compute/calculate, sign/signature, separate/delimit/delimiter, indent/indentation,
    backup/back up/backed up, track/tracker, name/naming, log/logger, encrypt/encryption,
    verify/validate/check, close/drop/disconnect, network/internet access/the internet,
    show/shown/display/visible, listen/bind/binds, refresh/update, upload/attach,
    case sensitive/case sensitivity/case matter, thread safe/threadsafe, wait/delay, lint/linter,
    format/formatter, paginate/paging, payment/pay, license/licence, main/primary,
    prefix/start with, load/read, log out/logged out/logout/sign out, queue/queued/enqueue,
    guarantee/ensure, restrict/confine, end/finish/upper bound, compare/comparison,
    analyse/analyze/analysis, serialize/serialise, normalize/normalise, authorize/authorise,
    localize/localise/translate, response, production/prod, development/dev, reuse/reusable,
    null/nullable, admin/administrator, package/pkg, organisation/organization/org, colour/color,
    message/msg, kubernetes/k8s, javascript/js, typescript/ts, reset/restore,
    clear/flush/invalidate
"""
NEGATIVES = """
    optional=require, unnecessary=require, immutable=edit, frozen=edit, unsafe=safe,
    gitignored=commit, git ignored=commit, untracked=commit, anonymous=auth, hidden=show,
    case insensitive=case sensitive, swallow=raise, unique=duplicate, preserve=edit,
    unchanged=edit, untouched=edit, suppress=raise, ignore case=case sensitive,
    regardless of case=case sensitive, unlimited=limit, unbounded=limit, forever=expire,
    indefinitely=expire, unordered=sort, cleartext=encrypt, single use=reuse, one time=reuse,
    forward only=reversible, irreversible=reversible, incompatible=compatible, insecure=secure,
    inactive=use, nondeterministic=deterministic, indeterminate=deterministic, silent=log,
    append only=edit, unauthenticated=auth, illegal=legal, invisible=show, unavailable=use,
    advisory=block, unused=use
"""
"""Each denies the word after it. A verb with `un` or `non` before it needs no entry."""

CUES = {
    "only": "only, sole, exclusively, single, just, simply, directly, straight",
    "all": """all, every, always, any, each, everything, everywhere, anyone, whole, entire,
        entirely, regardless, even""",
    "contrast": "not, rather than, instead of, without",
    "need": "need, needs",
    "may": "may, can, could, fine, allowed, ok, acceptable",
    "being": "is, are",
    "reason": "because, since, so, which, or",
}
"""Words that tell how a claim is meant."""
OPENINGS = "a, an, if, when, where, while, with, in, on, for"
"""A note that starts with one tells of a case."""
