"""A Harlowe story with conditions and an included passage, as Twee and as published HTML."""

from html import escape

_PROSE = "The road winds on past mills, ditches and a miller's dog. " * 10


def _passages(sections: int) -> dict[str, str]:
    passages = {
        f"Mile {n}": f'{_PROSE}(display: "Weather")\n[[Walk on->Mile {n + 1}]]\n'
        f'(if: $horse)[(link-goto: "Ride", "Mile {min(n + 2, sections)}")]'
        for n in range(1, sections)
    }
    return passages | {f"Mile {sections}": _PROSE, "Weather": "It rains."}


def _twee(sections: int) -> bytes:
    return "".join(f":: {name}\n{text}\n\n" for name, text in _passages(sections).items()).encode()


def _html(sections: int) -> bytes:
    body = "".join(
        f'<tw-passagedata pid="{pid}" name="{name}">{escape(text)}</tw-passagedata>'
        for pid, (name, text) in enumerate(_passages(sections).items(), 1)
    )
    return f'<tw-storydata name="The Road" startnode="1" format="Harlowe">{body}</tw-storydata>'.encode()


SAMPLES = {"twee": _twee, "htm": _html}
