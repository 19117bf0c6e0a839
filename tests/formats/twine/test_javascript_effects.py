import pytest

from gamebook.formats.script.tree import Placed
from gamebook.formats.twine.javascript import effects


def found(code):
    return effects(code, Placed(line=3), {"Cave", "Hall"}, holders={"$bag"})


@pytest.mark.parametrize(
    "code",
    [
        "$('#x').css('color', 'red'); // State.variables.gold = 1",
        "if (State.variables.gold > 1) document.title = State.variables.name.toUpperCase()",
        "const v = State.variables; show(v.gold); console.log(v.bag)",
        "x = /'/.test(y); Config.history.controls = false",
    ],
)
def test_code_that_only_styles_or_looks_has_no_effects(code):
    assert found(code) is None


@pytest.mark.parametrize(
    ("code", "writes"),
    [
        ("State.variables.gold += 1", ("$gold",)),
        ("++SugarCube.State.variables['gold']", ("$gold",)),
        ("function f() { v.hero.hp = 1 } var v = variables()", ("$hero.hp",)),
        ("const b = State.variables.bag; b.push(1)", ("$bag",)),
        ("empty(State.variables.bag)", ("$bag",)),
        ("State.variables[name] = 1", ("*",)),
        ("Object.assign(State.variables, saved)", ("*",)),
        ("State.setVar('$key', true)", ("$key",)),
        ("$.wiki('<<set $key to true>>')", ("$key",)),
        ("$key = true", ("$key",)),
    ],
)
def test_what_code_may_write(code, writes):
    assert (found(code).writes, found(code).line) == (writes, 3)


def test_where_code_may_lead():
    code = found("Engine.play('Cave'); $(x).wiki('[[On|Hall]]')")
    assert (code.targets, code.leads_anywhere) == (("Cave", "Hall"), False)
    assert found("Engine.play('Ca' + ve)").leads_anywhere
