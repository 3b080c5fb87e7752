"""The architecture page describes the code as it is."""

import re
import tomllib

from support import ROOT

PAGE = (ROOT / "docs/architecture.md").read_text()
ENGINE = ROOT / "grader/etude"


def test_its_layers_are_the_ones_that_are_checked():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    [checked] = [each for each in contracts["contracts"] if each.get("containers") == ["etude"]]
    table = PAGE.partition("| Layer | Job |")[2].partition("\n\n")[0]
    rows = [re.findall(r"`(\w+)`", row) for row in re.findall(r"(?m)^\| (`.*?`) \|", table)]
    assert [" | ".join(row) for row in rows] == checked["layers"]


def test_each_type_is_in_the_file_that_it_names():
    types = re.findall(r"\| `(\w+)` \| `([\w/]+\.py)` \|", PAGE)
    assert len(types) > 20
    defined = r"(?m)^(class {0}\b|{0}\b.* = )"
    sources = {file: (ENGINE / file).read_text() for _, file in types}
    assert [
        name for name, file in types if not re.search(defined.format(name), sources[file])
    ] == []
    assert [
        file for file in re.findall(r"`(\w+/\w+\.py)`", PAGE) if not (ENGINE / file).exists()
    ] == []
