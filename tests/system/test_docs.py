"""Runs all that README.md and docs/ show, each page from top to bottom in an empty folder.

| In a page | The test |
|---|---|
| a `console` block | runs each `$ ` line, and compares what it prints. A line of `...` stands for any lines. A command that fails must be followed by `$ echo $?` |
| a `pycon` or `python` block | runs it as a doctest, or as a script, in one namespace for the page |
| a block with a file's name: `book mill.book` | saves it as that file. `>>mill.book` adds to the file, and a `diff` block edits it |
| a `book` block with no name | parses it |
| `gamebook …` in a sentence or a table | runs it, on a small book for BOOK, and expects it to succeed |

Any other block fails the test, unless its language is in DATA or its commands are in NOT_RUN.
"""  # noqa: E501

import codecs
import doctest
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import gamebook
from gamebook.cli import main
from tests import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# test_check_docs and test_round_trip compare the diff and json blocks.
DATA = {"diff", "json", "toml"}
NOT_RUN = {
    r"python3 -m venv \.venv && ": "the README's two set-up commands, which CI runs",
    r"python -m benchmarks": "takes minutes",
    r"gamebook report .*--live": "serves until Ctrl-C",
    r"gamebook \w+ 02fotw\.xml": "needs a published book, which the project may not hold",
    r"gamebook \w+ (draft\.pdf|story\.(html|ink))$": "the README's names for an author's own file",
    r"gamebook COMMAND ": "the pattern of all commands",
}
NAMES_BENCHMARKS = "performance.md"  # its sentences and tables name what `python -m benchmarks` times
SMALL_BOOK = """
counter gold = 1d6
section 1
  may "Buy a rope" if gold >= 3: gold -= 3; gain rope
  -> 2 if rope
  -> 3
section 2 win
section 3 death
"""


@dataclass
class Shell:
    """The few commands that the docs use."""

    status: int = 0
    unseen_failure: str = ""

    def run(self, line):
        if line == "echo $?":
            self.unseen_failure = ""
            return f"{self.status}\n"
        self.finish()
        words, typed = shlex.split(line, comments=True), None
        if words[0] == "printf" and words[2:3] == ["|"]:
            typed, words = codecs.decode(words[1], "unicode_escape"), words[3:]
        match words:
            case ["cat", name]:
                return Path(name).read_text(encoding="utf-8")
            case ["gamebook", *arguments] if not {"|", "&&", ";", ">", "<"} & set(arguments):
                result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
                self.status = result.exit_code
                self.unseen_failure = f"`{line}` exits with {self.status}:\n{result.output}" if self.status else ""
                return result.output
        raise AssertionError(f"the test does not know how to run `{line}`")

    def finish(self):
        assert not self.unseen_failure, self.unseen_failure


def matches(shown, printed):
    pattern = "".join(r"(?:.*\n)*" if s.strip() == "..." else re.escape(s) + r"\n" for s in tidy(shown).splitlines())
    return re.fullmatch(pattern, tidy(printed)) is not None


def tidy(text):
    return "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines())


def is_excused(command):
    return any(re.match(pattern, command) for pattern in NOT_RUN)


def run_console(text):
    before, *parts = re.split(r"^\$ (.*)\n", text, flags=re.MULTILINE)
    assert parts and not before, "a console block begins with `$ `"
    shell = Shell()
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        if not is_excused(command):
            printed = shell.run(command)
            assert matches(shown, printed), f"`{command}` prints:\n{printed}"
    shell.finish()


def run_pycon(text, namespace):
    test, report = doctest.DocTestParser().get_doctest(text, namespace, "the block", None, 0), []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, tried = runner.run(test, out=report.append, clear_globs=False)
    assert tried and not failed, "".join(report) or "a pycon block needs a `>>> `"
    namespace.update(test.globs)


def run_mention(command):
    words = command.split()
    if len(words) == 2 and words[1] in main.commands and words[1] != "books":
        return  # just the command's name
    Path("BOOK").write_text(SMALL_BOOK)
    run_console(f"$ {command}\n...\n")


def save(language, name, text):
    file = Path(name.removeprefix(">>"))
    if language == "diff":
        old, new = ("".join(line[1:] for line in text.splitlines(True) if line[0] in (" ", side)) for side in "-+")
        whole = file.read_text(encoding="utf-8")
        assert whole.count(old) == 1, f"the diff does not fit {file}"
        text = whole.replace(old, new)
    elif name.startswith(">>"):
        text = f"{file.read_text(encoding='utf-8')}\n{text}"
    file.write_text(text, encoding="utf-8")


def run_block(info, text, namespace):
    if "import stormpy" in text:
        pytest.importorskip("stormpy")
    match info.split():
        case [language, name]:
            save(language, name, text)
        case ["console"]:
            run_console(text)
        case ["pycon"]:
            run_pycon(text, namespace)
        case ["python"]:
            exec(text, namespace)
        case ["book"]:
            gamebook.parse(text)
        case ["sh"] if all(map(is_excused, text.splitlines())):
            pass
        case [language] if language in DATA:
            pass
        case _:
            raise AssertionError(f"the test does not know how to run a block of {info!r}")


def run_page(name, text):
    namespace = {"__name__": "__main__"}
    for token in MarkdownIt().enable("table").parse(text):
        try:
            if token.type in ("fence", "code_block"):
                run_block(token.info, token.content, namespace)
            for span in token.children or ():
                if span.type == "code_inline" and span.content.startswith("gamebook ") and name != NAMES_BENCHMARKS:
                    run_mention(span.content)
        except Exception as error:
            error.add_note(f"at {name}:{token.map[0] + 1}")
            raise


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("COLUMNS", raising=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_what_really_happens(page):
    run_page(page.name, page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```console\n$ gamebook check treasure-trail\nsomething else\n```", "prints"),
        ("```console\n$ gamebook books\n```", "prints"),
        ("```console\n$ gamebook check missing.book\n...\n```", "exits with 2"),
        ("```console\n$ gamebook books | sort\n...\n```", "does not know"),
        ("```console\ngamebook books\n```", "begins with"),
        ("```sh\ngamebook books\n```", "does not know"),
        ("```\ngamebook books\n```", "does not know"),
        ("```pycon\n>>> 1 + 1\n3\n```", "Expected"),
        ("| Ask |\n|---|\n| `gamebook odds BOOK --no-such-option` |", "exits with 2"),
    ],
)
def test_a_wrong_page_fails(page, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_page("wrong.md", page)
