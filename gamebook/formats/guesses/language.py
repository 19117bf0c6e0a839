"""The words and patterns of a language, from its file in languages/."""

import re
import tomllib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent / "languages"
_SAMPLE = 50_000  # characters of prose that tell the language
_LEAST_SHARE = 0.12  # of a text's words, that are its language's commonest


class Language:
    def __init__(self, path: Path) -> None:
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        self._numbers: dict[str, int] = data["numbers"]
        self._synonyms: dict[str, str] = data["synonyms"]
        self._endings: list[str] = data["words"]["plural_endings"].split()
        self.words = {name: frozenset(words.split()) for name, words in data["words"].items()}
        self.sources: dict[str, str] = {}
        for name, phrases in data["patterns"].items():
            whole = re.sub(r"\{([a-z_]+)\}", lambda used: self.sources[used[1]], "|".join(phrases))
            self.sources[name] = f"(?:{whole})"
        self._patterns = {name: whole_words(source) for name, source in self.sources.items()}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        return self._patterns[name]

    def number(self, word: str) -> int | None:
        return int(word) if word.isdecimal() and len(word) < 10 else self._numbers.get(word.lower())

    def stem(self, word: str) -> str:
        """What a word has in common with its plural and its synonyms. It need not be a word itself."""
        word = word.lower().replace("’", "'").removesuffix("'s")
        singulars = [word, *(word.removesuffix(ending) for ending in self._endings)]
        for singular in singulars:
            if singular in self._synonyms or any(singular in words for words in self.words.values()):
                return self._synonyms.get(singular, singular)
        return singulars[-1]


def whole_words(source: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){source}(?!\w)", re.IGNORECASE)


@cache
def _languages() -> list[Language]:
    return [Language(path) for path in sorted(_FOLDER.glob("*.toml"))]


def language_of(prose: str) -> Language | None:
    """None if it is in no language that has a file."""
    words = re.findall(r"[^\W\d]+", prose[:_SAMPLE].lower())
    uses, best = max(
        ((sum(word in own.words["common"] for word in words), own) for own in _languages()), key=lambda pair: pair[0]
    )
    return best if uses > _LEAST_SHARE * len(words) else None
