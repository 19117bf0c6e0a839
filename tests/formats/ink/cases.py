"""Small ink stories, each with the turns of one play. See `turns_of` in test_ink_plays.py."""


def holds(condition, header=""):
    """A story that prints Y if the condition holds. Its variables are set in play, so nothing is known beforehand."""
    return f"{header}\n{{{condition}: Y|N}}", "Y|end"


_LISTS = "LIST hue = red, (green), blue\nLIST size = big = 5, huge\nVAR bag = ()\n~ bag = (red, blue)\n~ hue = green"
_NUMBERS = "VAR n = 0\nVAR f = false\n~ n = 7\n~ f = true"
_CALL = f"{_NUMBERS}\n{{g(n + 100) == 107: a}}\n=== function g(x)\n"

PLAYS = {
    "brackets": ("* Both [offered]printed.\n- On.", "|1", "Both printed. On.|end"),
    "weave": ("* a\n  * * b\n  * * c\n  - - d\n* e\n- f", "|1 5", "a|3 2", "c d f|end"),
    "once and sticky": ("- (top)\n* a\n+ b\n- -> top", "|2 3", "a|3", "b|3"),
    "fallback": ("- (top)\n* a -> top\n* -> out\n- (out) b", "|2", "a b|end"),
    "out of choices": ("-> k\n=== k\n* a -> k", "|3", "a|stuck"),
    "out of content": ("-> k\n=== k\na", "a|stuck"),
    "out of choices at the top": ("* {false} a", "|end"),
    "a choice within braces": ("VAR f = true\n{f:\n* a -> END\n}\n~ f = false\n* b", "|3 6", "a|end"),
    "a label in another knot": ("-> k.s.l\n=== k\nno\n= s\nno\n- (l) {k}{k.s: a}\n-> END", "1 a|end"),
    "a knot runs into its first stitch": ("-> k\n=== k\n= s\na\n-> END", "a|end"),
    "a loop in a knot is one visit": ("-> k\n=== k\n{k > 1: no|a}\n+ b -> k", "a|4", "b a|4"),
    "a loop by address is two": ("VAR w = -> k\n-> k\n=== k\n{k > 1: c|a}\n+ b -> w", "a|5", "b c|5"),
    "a divert to a choice spends it": ("-> c\n- (top)\n* (c) a -> top\n* b", "a|4"),
    "parameters": ("-> k(1, 2)\n=== k(a, b)\n{a < b: up|down}\n+ s -> k(b, a)", "up|4", "s down|4", "s up|4"),
    "a divert as a parameter": ("-> k(-> j)\n=== k(-> w)\na -> w\n=== j\nb -> END", "a b|end"),
    "tunnels": ("-> t -> t ->\nc\n=== t\n+ a\n- b\n->->", "|4", "a b|4", "a b c|end"),
    "a tunnel that leads on": ("-> t ->\nno\n=== t\n->-> k\n=== k\na -> END", "a|end"),
    "a tunnel left by a divert": ("-> k\n=== k\n-> t ->\n=== t\n+ a -> k", "|5", *["a|5"] * 6),
    "a return with no tunnel": ("-> k\n=== k\n->->", "|stuck"),
    "threads": ("<- t(1)\n<- t(2)\n* c\n=== t(x)\n* {x > 1} a\n- -> END", "|5 3", "a|end"),
    "a thread keeps its tunnel": ("-> t ->\nb\n=== t\n<- u\n-> DONE\n=== u\n* a\n- ->->", "|7", "a b|end"),
    "references": ("VAR n = 0\n~ up(n)\n{n == 1: a}\n=== function up(ref x)\n~ x++", "a|end"),
    "an early return": (
        "VAR n = 0\n~ n = 1\n{f(n) == 2: a}\n=== function f(x)\n{x:\n{x > 5:\n~ return 1\n}\n}\n~ return 2",
        "a|end",
    ),
    "a long switch": (_CALL + "{x:\n" + "".join(f"- {n}: ~ return {n}\n" for n in range(120)) + "}", "a|end"),
    "many returns": (_CALL + "".join(f"{{x == {n}:\n~ return {n}\n}}\n" for n in range(120)), "a|end"),
    "a gather right below another": ("-> b\n- (a)\n- (b) {a: both}", "both|end"),
    "left to right": ("VAR n = 1\n{n + f() == 1: a}\n=== function f\n~ n = 5\n~ return 0", "a|end"),
    "recursion on constants": (
        "{f(4) == 24: a}\n=== function f(n)\n{n < 2:\n~ return 1\n}\n~ return n * f(n - 1)",
        "a|end",
    ),
    "a function in a choice": ("* a{f()}\n=== function f\nb", "|1", "ab|end"),
    "sequences": ("- (top) {a|b}{&c|d}{!e}\n+ [x] -> top", "ace|2", "bd|2", "bc|2"),
    "a shuffle draws each once": (
        "VAR n = 0\n- (top)\n{shuffle:\n- ~ n += 1\n- ~ n += 10\n}\n{top < 2: -> top}\n{n == 11: a}",
        "a|end",
    ),
    "a switch": ("VAR n = 0\n~ n = 2\n{n:\n- 1: no\n- 2: a\n- else: no\n}", "a|end"),
    "turns": ("- (top)\n+ (c) a\n+ {TURNS_SINCE(-> c) == 0} b\n- {TURNS() < 2: -> top}", "|2", "a|3 2", "b|end"),
    "choice count": ("<- t\n* {CHOICE_COUNT() == 1} a\n* {CHOICE_COUNT() == 1} b\n=== t\n* c", "|2 5"),
    "comments and escapes": ("a /* no\nno */ b // no\nTODO: no\n\\{ c <> # no", "a b { c|end"),
    "true is 1": holds("f + n == 8", _NUMBERS),
    "whole division": holds("n / 2 == 3 and n mod 4 == 3", _NUMBERS),
    "division binds tighter than multiplication": holds("2 * n / 2 == 6", _NUMBERS),
    "and binds no tighter than or": holds("not (f or f and n == 0)", _NUMBERS),
    "not binds tightest": holds("(not n == 7) == false and (not n == 1) == false", _NUMBERS),
    "a word and a number": holds('"7" == n', _NUMBERS),
    "has": holds("bag ? red and bag !? (red, green) and bag hasnt ()", _LISTS),
    "a list is a set": holds("(bag + red) - red == blue", _LISTS),
    "the next item": holds("bag == green and hue + 1 == blue", _LISTS + "\n~ bag++"),
    "order of lists": holds("hue > red and not (bag > hue) and bag >= red and big > bag", _LISTS),
    "functions of lists": holds("LIST_COUNT(bag) == 2 and LIST_MIN(bag) == red and LIST_VALUE(huge) == 6", _LISTS),
    "all of a list": holds("LIST_RANGE(LIST_ALL(hue), 2, 9) ^ LIST_INVERT(hue) == hue(3)", _LISTS),
    "a random item": holds("bag ? LIST_RANDOM(bag)", _LISTS.replace("VAR bag = ()", "VAR bag = (red)")),
}
