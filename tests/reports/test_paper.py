from lexprobe.leaderboards.paper import paper_tables
from lexprobe.scoring.catalog import all_tasks


def test_a_published_figure_stands_under_the_row_that_reproduces_it(evaluation):
    results = [evaluation("bert", 10, "battig", method="type-of").result]
    results += [evaluation("bert", 20, "battig", method="so-is", track="hinted").result]
    one, two = paper_tables(results, {"battig": all_tasks()["battig"].spec}).split("Battig, two hyponyms")
    lines = one.splitlines()
    ours = next(number for number, line in enumerate(lines) if line.startswith("type-of"))
    assert lines[ours].split()[1] == "25.0"
    assert lines[ours + 1].split()[1::2] == ["published", "16.2"]
    assert ("so-is (hinted)" in two, "66.7" in two, "Hanna and Mareček 2021" in two) == (True, True, True)
