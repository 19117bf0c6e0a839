"""A story as a page that a browser can play. It shares no code with the product's readers."""

import html
import json
import re

# Harlowe keeps its state to itself, so a header tells where the player is.
_TELLTALE = """(print: '<i id="at" title="' + (text: (history:)'s length + 1) + ' ' + (passage:)'s name + '"></i>')"""
_HEAD = re.compile(r"^:: *((?:\\.|[^\[{\n\\])*?) *(?:\[([^\]\n]*)\])? *(?:\{.*\})? *$\n?", re.MULTILINE)


def playable(text, formats):
    """The HTML of a published story or of Twee, and the name of its format. `formats` has NAME-VERSION/format.js."""
    page = text if "<tw-storydata" in text else _published(text, formats)
    format = re.search(r'<tw-storydata[^>]* format="(\w+)', page)[1]
    if format == "Harlowe":
        page = page.replace("</tw-storydata>", _passage(99999, "!", "header", _TELLTALE) + "</tw-storydata>", 1)
    return page, format


def _passage(number, name, tags, text):
    name, tags, text = map(html.escape, (name, tags, text))
    return f'<tw-passagedata pid="{number}" name="{name}" tags="{tags}">{text}</tw-passagedata>'


def _published(twee, formats):
    cut = _HEAD.split(twee)[1:]
    passages = {
        re.sub(r"\\(.)", r"\1", name): (tags or "", text.rstrip())
        for name, tags, text in zip(cut[::3], cut[1::3], cut[2::3], strict=True)
    }
    data = json.loads(passages.pop("StoryData")[1])
    title = passages.pop("StoryTitle", ("", "Story"))[1]
    code = {
        kind: "\n".join(passages.pop(name)[1] for name, (tags, _) in list(passages.items()) if kind in tags.split())
        for kind in ("script", "stylesheet")
    }
    folder = max(formats.glob(f"{data['format'].lower()}-{data['format-version'][0]}*"))
    source = (folder / "format.js").read_text(encoding="utf-8")
    template = json.JSONDecoder().raw_decode(source, re.search(r'"source":\s*', source).end())[0]
    story = (
        f'<tw-storydata name="{html.escape(title)}" startnode="{list(passages).index(data.get("start", "Start")) + 1}" '
        f'format="{data["format"]}" format-version="{data["format-version"]}" '
        'ifid="D674C58C-DEFA-4F70-B7A2-27742230C0FC" options="" hidden>'
        f'<style role="stylesheet" id="twine-user-stylesheet" type="text/twine-css">{code["stylesheet"]}</style>'
        f'<script role="script" id="twine-user-script" type="text/twine-javascript">{code["script"]}</script>'
        + "".join(_passage(number, name, *rest) for number, (name, rest) in enumerate(passages.items(), 1))
        + "</tw-storydata>"
    )
    return template.replace("{{STORY_NAME}}", html.escape(title)).replace("{{STORY_DATA}}", story)
