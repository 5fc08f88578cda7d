"""The English phrases that tell a lasting instruction from a passing one, in lower case."""

import re


def _pattern(text: str) -> re.Pattern[str]:
    """A line break and four spaces are layout, and any other space is meant."""
    return re.compile(text.replace("\n    ", ""))


_FILLERS = (
    r"(?:(?:and|also|but|so|oh|ok|okay|please|pls|plz|just|btw|fyi|now|then|hey|yes|no|do|actually"
    r"|(?:can|could|would|will) (?:you|u)|i(?: want|'d like| need) you to"
    r"|you (?:should|must|need to)"
    r"|make sure (?:to|you)|be sure to|try to"
    r"|(?:remember|don't forget) to|i'd (?:prefer|rather) you),? )*"
)
_CLAUSE = rf"(?:^|[,;:(—\u2013] ?| - | (?:so|and|but|please) ){_FILLERS}"
_WORK = r"(?:sessions?|conversations?|chats?|tasks?|work|changes|prs|commits|code|edits|answers)"
_PROJECT = r"(?:repo|repository|project|code ?base|monorepo|team|company|org|workspace|machine)"
DEEDS = (
    r"(?:use|run|ask|commit|push|prefer|rebase|merge|squash|edit|touch|modify|import|install|deploy"
    r"|suggest|answer|reply|respond|explain|tell|mock|skip|lint|format|force|amend|write|pin)"
)
"""What the agent does, and a program seldom."""
BEHAVIOURS = (
    r"(?:return|show(?! me)|display|render|redirect|throw|raise|retry|sort|send|hide|load|fetch"
    r"|cache|allow|block|round|select|scroll|expand|reset|refresh|fall|default|emit|exit|trim)"
)
"""What a program is asked to do."""
_NO_ORDER = (
    r"(?:mind|seen|heard|been|had|got|thought|knew|saw|did|done|said|again|the|a|an|on|in|at|when"
    r"|true|false|null|ever|and|or|\w+[^p]ly|\w+[^e]ed|\w+[^su]s|\w{3,}ing)\b"
)

ASKS_TO_KEEP = _pattern(
    rf"""{_CLAUSE}(?:
    (?:remem?ber|rememebr|memori[sz]e)(?:,? (?:that|this|please|for|we|i|our|my)\b|[,:.!]| -|$)
    |(?:don't|do not|never) forget(?: that\b| this\b|[:,])
    |(?:make|take|save|keep) a (?:mental )?note(?: that| of th| for|:)
    |(?:note|jot|write) (?:this|that|it) down(?! in)
    |(?:add|save|commit|put|store|write|keep)(?: this| that| it)? (?:to|in|into) (?:your )?
    (?:long.term )?memory(?=[:,.!]| that| -|$)
    |(?:add|save|put|store)(?: this| that| it)? (?:to|in) your (?:long.term )?(?:notes|memory)
    |(?:save|store|keep|note|record|treat) (?:this|that|it) (?:for later|as a (?:\w+ )?
    (?:preference|rule|note|memory|convention)))
    |{_CLAUSE}(?:update your (?:memory|notes)|(?:file|tuck) (?:this|that|it) away
    |(?:learn|retain|(?:hold|hang) on to) (?:this|that|it)(?=[:,.!]|$)
    |(?:make a )?note somewhere|get (?:that|this) into your memory)
    |\b(?:something|things?|worth|important) (?:to (?:remember|retain)|remembering)\b
    |\bfor your (?:long.term )?(?:memory|notes)\b
    |^(?:memory|note to (?:your )?(?:future )?self)\b[^.]*:"""
)
"""As in "Remember that", "make a note"."""
LASTS = _pattern(
    rf"""\b(?:(?<!days )(?<!hours )(?<!weeks )(?<!minutes )from (?:now|here|today
    |this point) ?(?:on(?:wards?)?(?: out)?|forwards?)\b
    (?! (?:the|a|an) \w+ (?:page|screen))|henceforth|hereafter
    |(?:starting|effective) (?:now|today|immediately)(?! (?:the|it|my)\b)
    |until further notice|from today(?=,| you| we| every| all)|for all time\b
    |as a matter of (?:course|routine)
    |now and (?:later|in future)
    |(?:goin'?g?|moving) (?:forwards?|fwd)(?! (?:in|to|with|through|and|or|from|a|one|is|it)\b)
    (?! (?!always|tests|errors|commits)\w+[^s']s\b)|^in (?:the )?future,? (?!_|the |it |this )
    |(?:for|in) (?:the )?future(?=[,:.!]|$| reference| (?:that|please|use|don't|do|always|never
    |when|if|i|we|you|just)\b| -)
    |(?:future|later|subsequent) {_WORK}|all future \w+|next session\b(?! (?:token|id|cookie))
    |(?:sessions?|conversations?) (?:or|and) (?:any|every|all) other
    |(?:all|every|any|each|across) (?:our |my )?(?:new |single )?
    (?:sessions?|conversations?|chats?)(?=[,:.!]|$| (?:from|with me|here|in this|i))
    |(?:note|know|remember|mind|tip|reminder|fyi|up|down) for (?:the )?next time|^for next time
    |^next time,? (?!it |the |this |that |i |we )|(?:don't|do not) do (?:that|this|it) again
    |^(?:ever|always|permanently)[.!]*$|, (?:always|permanently|long.term)[,.!]
    |how many times do i have to|last time i (?:say|tell|ask)|i keep (?:telling|having to tell) you
    |every time after|(?:ever|never) again|not ever|, ever\b|for good(?=[.,!]|$)
    |(?:standing|permanent|house|ground|general|golden|team|project|repo)
     (?:rule|instruction|preference|convention|policy)s?(?=[:,.!]|$| here| for| is| -)
    |(?:standing|permanent|blanket) (?:ban|permission|part)|rule of thumb(?=:| for)
    |(?:my|our)(?: \w+'s)? (?:rule|policy|convention) is|(?:a|the) habit (?:to|of)
    |make (?:that|this|it) (?:the|our|your|a) (?:standard|norm|default|rule
    |convention)(?=[:,.!]|$| that| going
    | here)
    |(?:goes for|applies to) (?:all|every|any)(?:thing)? (?:\w+ ){{0,4}}(?:projects
    |repos|work|we|you)\b
    |this task (?:or|and) (?:any|every|all) other|not now,? not (?:later|ever)|my rule of thumb
    |for the long haul|(?:applies|holds) (?:permanently|beyond)|in all my (?:projects|repos)
    |like that every time|not (?:just|only) for this|any later|whatever the task
    |now or later|every other day|for the long term|for all (?:of )?our work|in every file|, forever
    |whenever you work (?:here|on this)|the way we work|make me (?:say|repeat)|^new policy for you
    |(?:permanent|standing) (?:request|yes)|(?:isn't|not) (?:only|just) (?:about|for) (?:today|now)
    |unless i (?:say|tell you|ask) otherwise
    |(?:note|mind|remember|know|down) for (?:later|the future)|for the (?:rest|life) of (?:this|the)
     project|(?:today|now) and (?:always|forever|going forward)|the convention (?:here )?is
    |as a rule|(?:rule|convention|policy)s? (?:for|in|of) (?:this|our) {_PROJECT}
    |be the norm|(?:a|your) (?:habit|default)(?=[.,!]|$)
    |^(?:new |one |hard )?(?:rule|convention|policy)[:,.]
    |(?:everything|anything|all (?:the )?code) you (?:ever )?(?:write|do|generate|produce)
    |not (?:just|only) (?:here|now|today|this (?:one|time|once|task)))"""
)
"""As in "From now on", "as a rule"."""
REMINDS = _pattern(rf"{_CLAUSE}remember (?!(?:when|how|what|why|where|the time|me|to)\b)")
"""Without "that", it may also be what a program is to do."""
ORDERS_ALWAYS = _pattern(
    rf"""{_CLAUSE}(?:always|alwasy|alwyas|never(?:,? ever)?|(?:do not|don't) ever
    |under no circumstances(?: should you)?)
     (?!{_NO_ORDER})(?P<verb>[a-z-]+(?: me)?)"""
)
TELLS_A_HABIT = _pattern(
    rf"""\byou(?: should| must| can| may| are to|'re) (?:always|never)\b(?<!can always)
    |\bi (?:always|never|don't ever) want\b|\bi want you to (?:always|never)\b
    |{_CLAUSE}we (?:always|never) {DEEDS}\b|\bif you (?:never|always)\b|\bnever (?:ok|okay|fine) to
    |\b(?:any|every|all(?: the)?|each) (?:\w+ ){{0,2}}you (?:ever )?(?:write|make|open|add|create
    |generate|produce|give)\b|\bon all my (?:tasks|work|projects)|\bthat way every time
    |{_CLAUSE}(?:(?:whenever|any ?time|every time|each time) (?:you|u|i ask|i say)
    |if you(?:'re)? ever)
     (?!(?:are|get a|can|have a|want|like|feel)\b)[^,]*,
     {_FILLERS}(?!(?:it|the|i|you|we|they|there|my|this|that|something)\b)
    |{_CLAUSE}(?:in general|generally(?: speaking)?|by default|at all times
    |(?:before|after) (?:every|each|any) (?:commit|push|edit|pr|release|change)),?
     {_FILLERS}(?:don't |do not |avoid |default to |{DEEDS} )
    |^{_FILLERS}(?:don't |do not )?{DEEDS} .*\b(?:in general|at all times|forever|no exceptions
    |(?:before|after) (?:every|each|any) (?:commit|push|edit|pr))\b
    |{_CLAUSE}(?:only ever {DEEDS}|default to .* unless i|do all your)\b
    |\bwhen i say _+,? (?:that|i)
    |{_CLAUSE}stop \w+ing\b.*\b(?:in general|ever|permanently)\b"""
)
"""As in "You should never", "whenever you"."""
PREFERS = _pattern(
    r"""\bi(?: (?:always|generally|usually|really|much|strongly|personally))? (?:prefer|favou?r)
     (?!(?:the|this|that|it|your|yours|option|version|what|how|those|these|a|b|\d)\b)
    |\bmy (?:\w+ )?preference(?: is|:|,)|\b(?:the way|how) i like to work
    |\b(?:general|personal) preference\b|^preference:
    |\bi (?:always|generally) like\b|\bwith me in general"""
)
HERE = _pattern(
    rf"""\b(?:(?:in|for|on|across|throughout|within) (?:this|our|the whole|my) {_PROJECT}
    |{_PROJECT}.wide|around here|our convention|in all (?:of )?our \w+|here, not)\b"""
)
PRESCRIBES = _pattern(
    rf"""\b(?:must|no exceptions|banned|forbidden|off.limits|not allowed|convention is)\b
    |\b(?:should|is|are) (?:always|never)\b(?! (?:\w+ing|called|used|run|red|slow|broken)\b)
    |\bwe (?:always|never)\b|\b(?:rather than|instead of)\b
    |\bwe (?:only |don't |do not )?(?:{DEEDS}|do|follow|keep|put|name|avoid)\b
    |{_CLAUSE}(?:always|never|only use|don't use|do not use)\b(?! {_NO_ORDER})"""
)
"""A rule, if the sentence also says where it holds."""
FOR_NOW = _pattern(
    r"""(?<!not just )(?<!not only )\b(?:for now|right now|for the moment|for today|today only
    |this once|this time|temporarily|until (?:this|that|we|i|the end|tomorrow|\w+day)\b
    |for the rest of(?! (?:this|the) project)
    |when you(?:'re| are) (?:done|finished)
    |before you finish|(?:for|in|during|on) this (?:one|(?:task|session)(?! (?:or|and))|chat
    |conversation|pr|change
    |commit|fix|demo|prototype|script|refactor|migration|ticket|spike|function|test|case|step))\b"""
)
"""A limit in time or to this task, which cancels any cue."""
ASKS = _pattern(
    r"""^(?:(?:and|but|so|ok|also|btw),? )*(?:why|what|which|who|how|where|is|are|was|does|did
    |should|shall|(?:do|can|could|would|will|have) (?:we|i)|(?:do|did|have) you)\b(?!')"""
)
ASKS_POLITELY = _pattern(r"\b(?:can|could|would|will) you\b|\b(?:ok|okay|alright|got it|please)\?")
ASKS_FOR_WORK = _pattern(
    rf"""^(?:i|we)(?: need| want|'d like) an? |^{_FILLERS}(?:add|write|implement
    |build|create|make|fix|change|update|refactor|show|rename
    |remove|replace|return|generate|draft|document|design|convert|go through|swap|bump|move
    |delete|revert|find|try|look)\b(?! (?:sure|a note|that|it a)\b)
    """
)
REQUIRES = _pattern(
    r"(?<!you )(?<!we )(?<!i )\b(?:should|must|needs?|will|ha(?:s|ve) to)\b"
    r"|\bwe (?:might|may|could)\b"
)
"""That something is to be so. Unless it is a matter of `CRAFT`, that is a feature."""
CRAFT = _pattern(
    r"""\b(?:you|your|commits?|prs?|pull requests?|branch(?:es)?|tests?|code|files?
    |functions?|types?
    |class(?:es)?|components?|modules?|docs?|docstrings?|comments?|names?|migrations?|scripts?|rules?
    |dependenc\w+|packages?|imports?|changes?|changelog|reviews?|builds?|ci|fix(?:es)?|answers?|repo
    |project|codebase|style|endpoints|queries|strings|features|policy|convention|note|reference)\b"""
)
RHETORICAL = _pattern("how many times do i have to|can we agree|can (?:that|this) be the")
DESCRIBES = _pattern(
    r"""\b(?:always|never) \w+s\b|\bwords?\b|(?<!you )(?<!we )\b(?:should|must)\b
    |\bprefer\b|\b(?:when|if) (?!you|u |i |we |in doubt|unsure|possible|\w+ing\b)"""
)
"""Before "always" or "never", a sign that it is about the program, and no order to the agent."""
DESCRIBES_WORK = _pattern(
    rf"{_FILLERS}(?:add|write|implement|build|create|make|draft|design) an? (?!note\b|mental"
    r"|habit)[^,;]*?"
    r" (?:that|which|so|saying)\b[^;]*$|go through "
)
"""As in "Write a page that": a cue after it is about that page."""
SPECIFIES = _pattern(
    rf"\b(?:the|this|that|it|users?) (?:\w+ ){{0,3}}(?:should|must|will|needs to) "
    rf"(?:always |never |only |not )?{BEHAVIOURS}\b|\bit (?:should|must|needs to|has to)\b"
    rf"|^{_FILLERS}(?:change|update|modify|fix|adjust|configure|set up) the [\w ]+(?::| so )"
)
"""What the program is to do."""
EVERYWHERE = _pattern(r"\b(?:all|every|any)(?: of)?(?: my)? (?:projects?|repos?|repositories)\b")
DIRECTS = _pattern(
    rf"\b(?:always|never|must|should|don't|do not|stop|avoid|banned|instead|rule)\b"
    rf"|{_CLAUSE}{DEEDS}\b"
)
"""A rule rather than a fact."""
POINTS_BACK = _pattern(
    rf"""\b(?:it|them|there|thats)\b|(?<!remember )(?<!note )(?<!mind )(?<!future )\bthat\b
    |\bthis\b(?! {_PROJECT})"""
)
EMPTY_WORDS = _pattern(
    r"""\b(?:that|this|it|s|i|you|me|a|an|the|and|but|so|for|in|to|of|as|is|one|not|just|only|all
    |please|ok|okay|also|mean|make|keep|mind|treat|goes|applies|apply|holds|do|here|now|ever|thanks
    |general|generally|way|like|same|every|always|time|next|future|rule|consider|note|stick|with
    |follow|too|don|t|forget|bear|remember|thing|things|few|two|three|some|following|these
    |can|say|tell|have|let|be|last|how|many|times|cut|out|want|dont|again|read|see|hear)\b"""
)
"""Beside a cue, these say nothing of what is to be remembered."""
