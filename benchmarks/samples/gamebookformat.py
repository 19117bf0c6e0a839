"""A gamebookformat book with items and a counter."""

_PROSE = "The road winds on past mills, ditches and a miller's dog.\n" * 10


def _book(sections: int) -> bytes:
    parts = [
        f"* {n} mile{n}\n{_PROSE}You find [inc gold]1[/inc] coin and a [found item]map {n % 9}[/found]. Go to "
        f"[[mile{n + 1}]], or with [has item]map 3[/has] to [[mile{min(n + 2, sections)}]].\n"
        for n in range(1, sections)
    ]
    return "".join([*parts, f"* mile{sections}\n{_PROSE}"]).encode()


SAMPLES = {"gamebook": _book}
