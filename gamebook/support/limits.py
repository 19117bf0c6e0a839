"""The largest input that is accepted. Past these, the refusal is quick and says so."""

FILE_BYTES = 50_000_000
SECTIONS = 100_000
FLAGS = 10_000
NESTING = 100
EXPANDED = 200_000  # statements that all the uses of defines stand for
DICE = 100
DIE_SIDES = 10_000
DIGITS = 1_000
FOE_ATTACKS = 100
CLIQUE_MEMBERS = 100_000
UNPACKED_BYTES = 200 * 10**6
UNPACKED_FILES = 50_000
PDF_PAGES = 5_000
PDF_PAGE_BYTES = 20 * 10**6  # unpacked, without its pictures and fonts
PDF_LETTERS = 10_000_000
SCRIPT_LINES = 1_000_000  # of a scripted story, with its includes, headers and menus written out
INK_NESTING = 30  # of braces, of weave and of includes
INK_STEPS = 200_000  # of an ink story, with its functions, tunnels and threads written out
INK_RECURSION = 200  # calls that follow from one call of a function to itself; past this their effects are unknown
INK_REENTRIES = 3  # of a tunnel or a thread within itself; past this the rest of the play is unknown
CASES = 5_000  # that one value of a script is split into; past this it is unknown
FEW_VALUES = 100  # numbers that can each be joined to a word, or put in a list
LOWEST = 10**15  # how far below 0 a story's number can fall
