"""Why a line does not parse, in an author's words, and the likely fix."""

import re

from lark import Lark, UnexpectedInput, UnexpectedToken

from gamebook.model.names import is_reserved
from gamebook.support.errors import did_you_mean, nearest

HEADER_WORDS = (
    *("format", "title", "author", "start", "rules", "param", "counter", "action", "each", "partial"),
    *("define", "group", "state", "bonus", "after", "hidden"),
)
_STATEMENT_WORDS = (
    *("gain", "learn", "lose", "choose", "roll", "test", "fight", "if", "may", "goto"),
    *("win", "death", "end", "todo", "allow", "initial", "do", "stash", "restore", "say"),
)
OPENING_WORDS = ("section", *_STATEMENT_WORDS, *HEADER_WORDS)
_INNER_WORDS = ("if", "otherwise", "and", "or", "in", "of", "min", "max", "fatal", "bonus", "escape", "after", "until")
_MEANINGS = {
    "NAME": "a name",
    "CODE": "a name",
    "ID": "a section id",
    "NUMBER": "a number",
    "TEXT": "text in quotes",
    "COLON": '":"',
    "EQUAL": '"="',
    "LPAR": '"("',
    "_OF": '"of"',
}
_PROSE = 'if this is prose, start the line with ">"'
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")
_NEAR = 200  # a slip is looked for this far each side of where the parser stopped

# Signs from other languages, and a word processor's.
_SIGNS = (
    (r"==", 'write "=" to compare'),
    (r"≥|(?<=\w )=>(?= *\w+ *:)", 'write ">="'),
    (r"≤|=<", 'write "<="'),
    (r"≠|<>", 'write "!="'),
    (r"×", 'write "*"'),
    (r"…", 'write ".."'),
    (r"&&?", 'write "and"'),
    (r"\|\|?", 'write "or"'),
    (r"!(?!=)", 'write "not"'),
    (r"//|/\*", 'a comment starts with "#"'),
    (r"=>|-+>|[–—]>|- >", 'a choice is a line of its own that starts with "->"'),
    (r"[–—−]", 'write a plain "-"'),
    (r"['‘’]", 'text goes in double quotes: "like this"'),
    (r"(?i)\belse\b", "did you mean otherwise? Or, after an if, put else on a line of its own"),
    (r"(?i)\bthen\b", 'write ":" after the condition'),
)
# Habits of the printed page. "‸" is where the parser stopped; a fix may quote the pattern's groups.
_HABITS = (
    (r"\bunknown +‸\w", 'the words go in quotes: unknown "if the ferryman was paid"'),
    (r"\bcount *‸\( *(\w+) *\)", r"a group's name is its count: \1"),
    (r"\bhealth *‸\(", "write: health(foe)"),
    (r"^ *each +‸round\b", 'each round belongs to a fight: fight "Orc" skill 6 stamina 5 each round: …'),
    (r"^ *after +‸", "write: after fight: …, or after no fight: …"),
    (r"(?:^|\bgoto) *scene *‸(?:$|[\"“])", "a scene's name is one word, with no quotes: scene table"),
    (r"^ *group\b.*‸", "write: group pack max 8: rope, meals, 2 * tent"),
    (r"^ *state +\w.*‸", "write: state mood = calm of calm, angry"),
    (r"\bfight\b.*\b(?:mock|without +\w+) +‸for\b|\bfight\b.*‸for\b", "for N follows bonus, deals, takes or drains"),
    (r"\bfight\b.*\beach +(?:round *‸|‸round\b)", "write: each round: EFFECTS"),
    (r"\b(?:gain|learn) +‸(\d+) +(?!of\b)(\w+)", r"to raise a counter, write: \2 += \1"),
    (r"\blose +(\d+) +‸(\w+) *(?:$|[;#])", r"to lower a counter, write: \2 -= \1"),
    (r"\b(\w+) *‸/= *(\w+)", r"write: \1 = \1 / \2"),
    (r"(?:^|[:;]) *(\w+) *‸(?:([-+])\2|([-+]) *\d)", "a counter is changed with =, +=, -= or *="),
    (r"^ *(?:go|turn) +‸to +(\w+)", r"write: -> \1"),
    (r"^ *(?:else|otherwise)\b *‸", "otherwise follows a choice: -> 12 otherwise; after an if, write else: …"),
    (
        r"^ *section +\w+ +(?!(?:gain|learn|lose|test|fight|goto|win|death|end|todo)\b)\w+ +‸\w[\w ]*$",
        'a title goes in quotes: section 12 "The cave"',
    ),
    (r"^ *section +\w+‸[.:]", "leave it out"),
    (r"^ *rules +\w+ +‸|^ *rules +‸", "write: rules fighting-fantasy, or rules lone-wolf"),
    (r"^ *param .*= *[-+]?[\d.]*‸", "a param is a plain number, such as 6 or 1.5"),
    (r"^ *counter .*\b(?:min|max) +(?:\d+‸d|\w+ *‸[-+*/])", "a min or a max is a plain number or a param"),
    (r"\broll *‸=", "write: roll 2d6"),
    (r"\btest +your +‸(\w+)", r"write: test \1"),
    (r"\bchoose +[^\d\s]\w*‸,", "say how many: choose 1 of a, b"),
    (r"\bin +(\w+) *- *(\w+) *‸", r"write: in \1..\2"),
    (r"[<>]=? *\w+ *‸[<>]", 'join two comparisons with "and", or write: x in 2..6'),
    (r"= *\d+‸,\d|‸\.\d", "write a decimal like this: 0.5"),
    (r"\bif\b.*: *‸->", 'write "goto 12" here, or make it a choice: -> 12 if …'),
    (r"-> *\w+ *,[\w ,]*‸(?:[\"“:]|if\b|otherwise\b)|->.*[\"”] *‸,", "give each of these choices a line of its own"),
    (r"-> *\w+ +‸\d", "put a comma between choices"),
    (r"-> *\w+ *‸[-+*/]", "a hidden jump goes in brackets: -> (here + 20)"),
    (r"->.*\bif\b.*‸otherwise", 'a choice has "if" or "otherwise", not both'),
    (r"->.*\bif\b.*‸[\"“]", 'the label comes before "if"'),
    (r"\bfight\b.*(?:\d‸,|\w‸:| ‸=)", 'write the stats like this: fight "Orc" skill 6 stamina 5'),
    (r"\bfight\b.*‸(?:damage|attacks)\b", "the foes and their stats come first, then bonus, escape and the like"),
)


def explain(parser: Lark, line: str, error: UnexpectedInput) -> tuple[int, str, str]:
    """The column, the message and the fix."""
    ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    at = (error.token.end_pos or 0) if isinstance(error, UnexpectedToken) and ended else error.pos_in_stream or 0
    before, rest = line[:at], "" if ended else line[at:]
    accepted = _accepted_after(parser, before)
    found = re.findall(r'\w+|"[^"]*"|->|.?', rest[:_NEAR])[0]
    column, message = at + 1, "the line ends too soon" if ended else f"{found} cannot stand here"

    if unseen := _UNSEEN.match(line, at):
        code = f"U+{ord(unseen[0]):04X}"
        what = "a terminal's colour code" if unseen[0] == "\x1b" else "an invisible character"
        return unseen.start() + 1, f"there is {what} here ({code})", "delete it"
    marked = re.sub(r"\s", " ", f"{before[-_NEAR:]}‸{rest[:_NEAR]}")
    for pattern, fix in _HABITS:
        if habit := re.search(pattern, marked, re.IGNORECASE):
            return column, message, habit.expand(fix)
    last_word = re.search(r"(\w+)\s*$", before[-_NEAR:])
    if last_word and "UPDATE" in accepted and not re.match("[–—−]=", rest):  # it was taken for a counter's name
        start = at - len(last_word[0])
        return start + 1, *_unknown_opening(parser, line[:start], last_word[1], line[start + len(last_word[1]) :])
    if rest[:1] in ('"', "“", "”", "„") and not re.match(r'.(\\.|[^"“”\\])*["“”]', rest):
        return column, "these quotes are never closed", 'end the text with "'
    for pattern, fix in _SIGNS:
        for start in (at, at - 1):
            if start >= 0 and (slip := re.compile(pattern).match(line, start)) and slip.end() > at:
                return start + 1, f"{slip[0]} cannot stand here", fix
    if not before.strip():
        fix = 'start the line with "section"' if found.isdigit() else _PROSE
        return column, f"a line cannot start with {found}", fix
    if "NAME" in accepted and is_reserved(found):
        return column, f"{found} is a reserved word", f'to use it as a name, put it in quotes: "{found}"'
    return column, message, _mend(parser, before, found, rest[len(found) :], accepted) or _hint(accepted, ended)


def _unknown_opening(parser: Lark, before: str, word: str, after: str) -> tuple[str, str]:
    if word.casefold() in (*HEADER_WORDS, "section", "scene"):
        return f"{word} must start a line of its own", ""
    keyword = nearest(word, OPENING_WORDS)
    if keyword and _parses(parser, before + keyword + after):
        fix = f"did you mean {keyword}?"
    elif before.strip():
        fix = f"did you mean {keyword}?" if keyword else "text goes in quotes; a statement is gain, lose, goto or such"
    else:
        fix = f"did you mean {keyword}? Or, {_PROSE}" if keyword else _PROSE
    return f"{word} is not a statement", fix


def _mend(parser: Lark, before: str, found: str, after: str, accepted: set[str]) -> str:
    """A small change that makes the line parse, if there is one."""
    if not found[:1].isalpha():
        return ""
    if "COLON" in accepted and _parses(parser, f"{before}:{found}{after}"):
        return f'put a ":" before {found}'
    keywords = [word for word in _INNER_WORDS if {f"_{word}".upper(), word.upper()} & accepted]
    keyword = nearest(found, keywords)
    if keyword and _parses(parser, before + keyword + after):
        return f"did you mean {keyword}?"
    if "TEXT" in accepted and "NAME" not in accepted:
        return "put the text in quotes"
    if (word := re.search(r"(\w+) +$", before[-_NEAR:])) and not word[1].isdigit():
        name = f"{word[1]}_{found}"
        if _parses(parser, before[: -len(word[0])] + name + after):
            return f'a name is one word, or is in quotes: {name} or "{word[1]} {found}"; a list needs commas'
    return did_you_mean(found, keywords)


def _parses(parser: Lark, line: str) -> bool:
    try:
        parser.parse(line)
    except UnexpectedInput:
        return False
    return True


def _accepted_after(parser: Lark, text: str) -> set[str]:
    interactive = parser.parse_interactive(text)
    try:
        interactive.exhaust_lexer()
    except UnexpectedInput:
        return set()
    # lark's own accepts() copies the trees built so far, by recursion, and a deep one would overflow.
    interactive.parser_state.value_stack[:] = [None] * len(interactive.parser_state.value_stack)
    return set(interactive.accepts())  # type: ignore[no-untyped-call]


def _hint(accepted: set[str], ended: bool) -> str:
    if "RBRACE" in accepted and ended:
        return 'expected "}": braces close on the line where they open'
    if "$END" in accepted:
        return 'the line could end before it; statements are joined by ";", and a comment starts with "#"'
    if "DICE" in accepted:
        return "expected a number, a name or a condition"
    if "_GAIN" in accepted:
        return "expected a statement, such as gain, lose or goto"
    if "RPAR" in accepted:
        return 'expected ")"'
    if "COLON" in accepted and ended:
        return 'add ":" and what happens'
    if "PLUS" in accepted and not {"NUMBER", "COLON"} & accepted:
        return "expected a range, such as 2..6"
    shown = accepted - {"TEXT"} if {"NAME", "ID"} & accepted else accepted  # either may be quoted
    meanings = dict.fromkeys(meaning for name, meaning in _MEANINGS.items() if name in shown)
    return f"expected {' or '.join(meanings)}" if meanings else ""
