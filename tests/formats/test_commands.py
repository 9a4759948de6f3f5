"""Every added language through the commands."""

import json
import shutil
from pathlib import Path

import pytest

import pruner
from pruner.outline.markers import MARKER

FIXTURES = Path(__file__).parents[2] / "fixtures"
# A file, a task, the symbol that it means, and text of that symbol which only its full form has.
TASKS = [
    ("scala/Orchard.scala", "record rejects zero kilos", "record", "nothing was picked"),
    ("dart/aquarium.dart", "feed should pause the pump", "feed", "pump.pause()"),
    ("lua/lantern.lua", "glow should mix in amber", "glow", '"amber"'),
    ("elixir/post_office.ex", "district cuts the postcode", "district", "String.slice"),
    ("bash/backup.sh", "copy_folder runs rsync", "copy_folder", "--itemize-changes"),
    ("zig/ring.zig", "push when at capacity", "push", "self.len += 1"),
    ("objc/Kettle.m", "needsDescaling counts boils", "needsDescaling", "boils > 200"),
    ("sql/allotments.sql", "rent_due raises for a missing tenant", "rent_due", "no such tenant"),
    ("protobuf/tram.proto", "Crowding needs a value", "Crowding", "CROWDING_FULL"),
    ("graphql/museum.graphql", "the Label fragment", "Label", "title(language: $language)"),
    ("hcl/weather.tf", "the upload policy actions", "upload", "s3:PutObject"),
    ("css/menu.css", "the steam keyframes opacity", "steam", "opacity: 0"),
    ("vue/EggTimer.vue", "start leaks its setInterval", "start", "Math.max"),
    ("svelte/Tally.svelte", "spot loses the count before", "spot", "before + 1"),
    ("markdown/sourdough.md", "Baking with the lid off", "Baking", "| Lid off | 20 |"),
    ("json/campsite.json", "add a kingfisher to birds", "birds", "moorhen"),
    ("yaml/choir.yaml", "the welcome mentions a pencil", "welcome", "Nobody is auditioned"),
    ("toml/railway.toml", "add a quarry to districts", "districts", "fiddle yard"),
    ("ipython/tides.ipynb", "high_tides misses peaks", "high_tides", "metres.shift(-1)"),
]
each_task = pytest.mark.parametrize(("path", "task", "name", "inside"), TASKS, ids=[path for path, *_ in TASKS])


@pytest.fixture
def project(tree):
    root = tree({})
    for path, *_ in TASKS:
        shutil.copy(FIXTURES / path, root)
    return root


@each_task
def test_a_task_finds_its_symbol_among_all_the_languages(project, ctxprune, path, task, name, inside):
    ranked = json.loads(ctxprune("rank", ".", "--task", task, "--top", 3, "--format", "json").stdout)
    assert (Path(path).name, name) in [(each["path"], each["name"].rpartition(".")[2]) for each in ranked]
    packed = ctxprune(".", "--task", task, "--budget", 900).stdout
    assert inside in packed
    assert MARKER.search(packed)


@each_task
def test_show_brings_back_every_marker_and_the_symbol(project, path, task, name, inside):
    file = Path(path).name
    skeleton = pruner.skeleton(file).text
    restored = MARKER.sub(lambda gap: pruner.show(f"{file}:{gap['start']}-{gap['end']}")[:-1], skeleton)
    assert restored == pruner.show(file) != skeleton
    assert inside in pruner.show(f"{file}:{name}")


@each_task
def test_a_file_as_windows_saves_it_gives_the_same_skeleton(project, path, task, name, inside):
    file = Path(Path(path).name)
    other = Path("saved" + file.suffix.upper())
    other.write_bytes(file.read_text(encoding="utf-8").replace("\n", "\r\n").encode("utf-16"))
    assert pruner.skeleton(other).text == pruner.skeleton(file).text
