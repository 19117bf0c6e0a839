import pytest

import gamebook
from gamebook.model.book import all_parts
from gamebook.model.readings import doubts
from gamebook.model.statements import Todo

LINKS = [("1", "2"), ("1", "12"), ("2", "12")]
BOOK = """title "Ford & “Fen”"
rules fighting-fantasy
start "the ford"
section "the ford" "Shallows"
  gain rope
  -> 2, 3
section 2
  fight "Eel" skill 5 stamina 4
  -> 4 if rope
  -> 5
section 3 death "Drowned"
section 4 win
section 5 end
"""


def links(book):
    return list(gamebook.to_networkx(book).edges)


def kinds(book):
    return {section: found for section, found in gamebook.to_networkx(book).nodes(data="kinds") if found}


def todos(book):
    return [section for section, part in all_parts(book) if isinstance(part, Todo)]


def unknown_at(book):
    return [doubt.section for doubt in doubts(book) if not doubt.is_todo]


def dot(body):
    return gamebook.parse(f"digraph {{\n{body}\n}}", format="dot")


def test_colours_are_kinds_and_shut_no_way():
    book = dot(
        '1 -> {2 3 4}; 2 -> 5; 3 -> 6; 4 -> 7; 2 [fillcolor=gold]; 3 [color="#a5d2f5"]; 4 [color="0.33 1 1"];'
        "5 [fillcolor=Red]; 6 [color=darkorange2]"
    )
    assert kinds(book) == {
        "2": ["combat"],
        "3": ["item"],
        "4": ["requirement"],
        "5": ["death"],
        "6": ["end"],
        "7": ["end"],
    }
    assert (todos(book), unknown_at(book)) == (["3"], ["4"])
    assert gamebook.route(book, to="7").route == ["1", "4", "7"]
    assert {finding.severity for finding in gamebook.check(book).findings} == {"note"}


def test_a_legend_is_left_out_and_says_what_colours_mean():
    book = dot(
        'a [label="Anna" color=blue]; b [label="Death" color=black]\n'
        'subgraph cluster_k { label="Key"; edge [style=invis]; a -> b }\n'
        "1 [color=blue]; 1 -> G02 -> 3; 3 [color=black]; 1 -> 3 [style=invis]"
    )
    assert (links(book), kinds(book)) == ([("1", "G02"), ("G02", "3")], {"3": ["death"]})
    assert book.sections["1"].line == 4


def test_a_cluster_about_a_key_is_no_legend_and_a_default_colour_no_kind():
    book = dot('node [color=lightblue]; 1 -> 2; subgraph cluster_a { label="The key"; 2 -> 3 -> 4 }')
    assert (len(book.sections), kinds(book)) == (4, {"4": ["end"]})


def test_arrows_follow_their_direction_and_a_red_node_keeps_its_links():
    book = dot('2 -> 1 [dir=back]; 2 -> 3 [dir=both]; 3 [color=red image="absent.png"]; 1 -> 3 [label="if armed"]')
    assert (links(book), todos(book)) == ([("1", "2"), ("1", "3"), ("2", "3"), ("3", "2")], ["3"])
    assert unknown_at(book) == ["1"]


@pytest.mark.parametrize("writer", ["draw", "dot", "graphml"])
def test_our_own_maps_read_back(writer, run):
    text = run(*(["draw", "-", "--route"] if writer == "draw" else ["convert", "-", "--to", writer]), book=BOOK).stdout
    book, original = gamebook.parse(text, format=None), gamebook.parse(BOOK)
    assert (sorted(links(book)), kinds(book)) == (sorted(links(original)), kinds(original))
    assert (book.title, book.start, book.sections[book.start].title) == (original.title, "the ford", "Shallows")
    assert "2" in unknown_at(book)


def test_a_poster_reads_back_across_its_panels(run, dungeon):
    book = gamebook.parse(run("draw", "deathtrap-dungeon", "--episodes").stdout, format="dot")
    assert (sorted(links(book)), kinds(book)) == (sorted(links(dungeon)), kinds(dungeon))


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n1,12\n2,12\n12,",
        "My map;;\n\nFrom;To;To\n1,0;2,0;12,0\n2;12;\n12;;",
        "sep=|\nSECTION|CHOICE 1|CHOICE 2|NOTES\n1|2|12|7\n2|12||\n12|||",
        "1\t2, 12\n2\t12.0\n12\t-\n",
        "Id,Target,Source,Type,Weight\n0,2,1,Directed,1.0\n1,12,1,Directed,1.0\n2,12,2,Directed,1.0",
        ",source,target\n0,1,2.0\n1,1,12.0\n2,2,12.0\n3,12,",
        "```\nfrom,to\n(no.),-\n1e+00,２\n1,1.2E+01\n2,12\n```",
        "1 2 12\n2 12\n12",
        ',Map, by me\n,001, "2" \n,,12\n,2,12\n,Total,3',
    ],
)
def test_edge_lists_as_spreadsheets_save_them(text):
    book = gamebook.parse(text, format="csv")
    assert (list(book.sections), links(book), todos(book)) == (["1", "2", "12"], LINKS, [])


def test_named_sections():
    for top in ("", "The Moor,\n", "The Moor,\nfrom,to\n"):
        book = gamebook.parse(f"{top}Old Gate,exit\nOld Gate,yard\nYard,exit", format="csv")
        assert (book.start, len(book.sections), len(links(book))) == ("Old Gate", 3, 3)


def test_a_damaged_first_row_is_no_title():
    assert todos(gamebook.parse("about 1,2\n1,3\n2,3\n3,", format="csv")) == ["about 1"]


def test_words_among_numbers():
    book = gamebook.parse("1,2,Run\n1,3\n1,4\n1,5\n2,DEAD\n3,win\n4,see 9?", format="csv")
    assert kinds(book) == {"2": ["death"], "3": ["win"], "4": ["end"], "5": ["end"]}
    assert (book.sections["1"].choices[0].label, todos(book)) == ("Run", ["4", "5"])


def graphml(body, keys="", direction="directed"):
    spaces = 'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"'
    return f'<graphml {spaces}>{keys}<graph edgedefault="{direction}">{body}</graph></graphml>'


def test_yed():
    node = '<node id="{}"><data key="d"><y:ShapeNode><y:Fill color="{}"/><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode>'
    gate, pit = (node.format(*n) + "</data></node>" for n in (("n0", "#FFCC00", "1 Gate"), ("n1::n0", "#FF0000", "40")))
    body = f'{gate}<node id="n1"><graph>{pit}</graph></node><edge source="n0" target="n1::n0"/>'
    book = gamebook.parse(graphml(body), format="graphml")
    assert (links(book), kinds(book)) == ([("1", "40")], {"40": ["death"]})


def test_gephi():
    node = '<node id="{}"><data key="label">{}</data><data key="r">{}</data><data key="g">0</data><data key="b">{}'
    body = "".join(node.format(*n) + "</data></node>" for n in ((0, 1, 0, 0), (1, 7, 0, 255)))
    book = gamebook.parse(graphml(body + '<edge source="0" target="1"/>', direction="undirected"), format="graphml")
    assert (links(book), kinds(book)) == ([("1", "7"), ("7", "1")], {"7": ["item"]})


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        ("dot", "digraph {\n1 -> 2", "cut off"),
        ("dot", "digraph {\n1 -> ; }", ":2: this is not valid DOT"),
        ("dot", "digraph {1 -> 2}\ndigraph {3}", "one graph"),
        ("dot", "digraph {1 -> 12a}", "in quotes"),
        ("dot", "digraph {}", "no sections"),
        ("dot", "Hello", "not DOT"),
        ("csv", '1,2\n2,"3', "cut off"),
        ("csv", ",1,2\n1,0,1\n2,0,0", "matrix"),
        ("csv", "1,1\n2,2\n3,3", "not a list of links"),
        ("csv", "#REF!,2\n1,2\n2,", "spreadsheet error"),
        ("csv", ",2\n1,2\n2,", "names no section"),
        ("csv", "from,to", "not a list of links"),
        ("graphml", "<html/>", "no GraphML"),
        ("graphml", graphml('<node id="1"/><edge source="1" target="2"/>'), "not a node"),
    ],
)
def test_refusals(format, text, cause, capfd):
    with pytest.raises(gamebook.GamebookError, match=cause):
        gamebook.parse(text, format=format)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("heads", "expected"),
    [(("none", "standard"), ["12"]), (("standard", "none"), ["21"]), (("delta", "delta"), ["12", "21"])],
)
def test_yed_links_go_the_way_that_their_arrows_point(heads, expected):
    arrows = '<data key="d"><y:PolyLineEdge><y:Arrows source="{}" target="{}"/></y:PolyLineEdge></data>'.format(*heads)
    body = f'<node id="1"/><node id="2"/><edge source="1" target="2">{arrows}</edge>'
    assert ["".join(link) for link in links(gamebook.parse(graphml(body), format="graphml"))] == expected


def test_a_yed_group_that_a_link_joins():
    looks = "".join(f"<y:GroupNode><y:NodeLabel>{name}</y:NodeLabel></y:GroupNode>" for name in ("Maze", "Folder 1"))
    group = f'<node id="n1"><data key="d"><y:Realizers>{looks}</y:Realizers></data><graph/></node>'
    book = gamebook.parse(graphml(f'<node id="n0"/>{group}<edge source="n0" target="n1"/>'), format="graphml")
    assert "this is a group" in book.sections["Maze"].statements[0].note


def test_a_label_used_twice_is_named():
    body = "".join(f'<node id="{id}"><data key="label">{label}</data></node>' for id, label in enumerate((1, 7, 7)))
    assert "several nodes are labelled 7" in " ".join(gamebook.parse(graphml(body), format="graphml").notes)
