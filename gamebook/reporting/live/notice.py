"""The page that stands in for a report: before the first is built, and while the book has errors."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from gamebook.support.errors import Problem

_TEMPLATES = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)


def notice_page(name: str, problems: Sequence[Problem] = ()) -> str:
    return _TEMPLATES.get_template("notice.html").render(name=name, problems=problems)
