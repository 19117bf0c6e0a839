"""What each of Harlowe's macros is, by its name in small letters with no hyphens."""

from typing import Literal

Role = Literal[
    "assignment", "condition", "hidden", "link", "click", "revision", "timer", "loop", "style", "verbatim",
    "jump", "passage link", "display", "print", "restart", "restart link", "showing", "input", "dialog", "stop",
    "storylet link", "forgetting", "nothing", "value",
]  # fmt: skip

_MICE = ("click", "mouseover", "mouseout")
_NAMES: dict[Role, str] = {
    "assignment": "set put move unpack",
    "condition": "if unless elseif else testtrue testfalse",
    "hidden": "hidden",
    "link": "link linkreplace linkreveal linkappend linkrepeat linkrerun linkrevealgoto",
    "click": " ".join(f"{mouse}{then}" for mouse in _MICE for then in ("", "replace", "append", "prepend", "rerun")),
    "revision": "replace append prepend",
    "timer": "live after event more aftererror",
    "loop": "for loop",
    "verbatim": "verbatim v6m",
    "style": """action align b4r b4rcolor b4rcolour b4rsize background bg border bordercolor bordercolour bordersize box
        button charstyle collapse color colour cornerradius css enchantin floatbox font hook hoverstyle linestyle
        linkstyle opacity size t8n t8narrive t8ndelay t8ndepart t8nskip t8ntime textcolor textcolour textindent
        textrotate textrotatex textrotatey textrotatez textsize textstyle transition transitionarrive transitiondelay
        transitiondepart transitionskip transitiontime appendwith prependwith replacewith out output""",
    "jump": "goto redirect",
    "passage link": "linkgoto clickgoto mouseovergoto mouseoutgoto",
    "display": "display",
    "print": "print",
    "restart": "undo restart reload loadgame",
    "restart link": "linkundo clickundo mouseoverundo mouseoutundo",
    "showing": "show hide rerun linkshow",
    "input": "cyclinglink seqlink sequencelink dropdown checkbox input inputbox forceinput forceinputbox",
    "dialog": "dialog alert",
    "stop": "stop",
    "storylet link": "linkstorylet",
    "forgetting": "forgetvisits",
    "nothing": """animate assert assertexists change checkboxfullscreen debug enchant error exclusivity forgetundos
        gotourl iconcounter iconfullscreen iconredo iconrestart iconundo ignore linkfullscreen metadata meter mockturns
        mockvisits openurl savegame scroll seed storylet urgency v6mprint v6msource verbatimprint verbatimsource""",
    "value": """a abs allpass altered array ceil complement cond confirm cos count currentdate currenttime dataentries
        datamap datamapaltered datamapentries datamapnames datamapvalues datanames datapattern dataset datatype
        datavalues digitformat dm dmaltered dmentries dmnames dmvalues ds either exp find floor folded gradient history
        hooksnamed hsl hsla interlaced joined lch lcha log log10 log2 lowercase lowerfirst macro max min mix monthday
        nonepass nth num number openstorylets outdata outputdata p pageurl palette partial pass passage passages pattern
        patternbefore patterneither patternend patternins patterninsensitive patternmany patternnot patternnotbefore
        patternopt patternoptional patternstart pbefore peither pend permutations pins pinsensitive plural pmany pnot
        pnotbefore popt poptional pow prompt pstart random range repeated replaced reversed rgb rgba rotated rotatedto
        round savedgames shuffled sign sin somepass sorted source split splitted sqrt str strfind string stringfind
        stringnth stringrepeated stringreplaced stringreversed stripes strnth strrepeated strreplaced strreversed
        subarray substring tan text trimmed trunc unique uppercase upperfirst visited weekday words""",
}
ROLES: dict[str, Role] = {name: role for role, names in _NAMES.items() for name in names.split()}
CHANGERS = frozenset({"condition", "hidden", "link", "click", "revision", "timer", "loop", "style", "verbatim"})
ARRAYS = ("a", "array", "ds", "dataset")
DATAMAPS = ("dm", "datamap")
