"""`gpulab init` and `gpulab update`, on small releases. test_installed.py takes the real one through a wheel."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from gpulab.course.ipynb import exercise_cells, stamp
from gpulab.distribution import bundle, clone, layout, merging, releases
from gpulab.distribution.bundle import File
from gpulab.errors import GpulabError


def notebook(source, printed="", published=None):
    """A published notebook, or what became of `published` in a learner's hands."""
    cells = [{"cell_type": "code", "source": [source], "outputs": [{"text": [printed]}]}]
    metadata = json.loads(published)["metadata"] if published else {"gpulab": stamp({"cells": cells})}
    return json.dumps({"cells": cells, "metadata": metadata}).encode()


LESSON, BETTER = notebook("lesson"), notebook("better lesson")
RUN, EDITED = notebook("lesson", "my GPU", LESSON), notebook("my notes", "", LESSON)
FIRST = {
    "course.toml": b"format = 1\n",
    **{f"part0/{name}.ipynb": LESSON for name in ("untouched", "run", "edited", "stable", "deleted", "课 程")},
    **{f"part0/{name}.hip": b"old" for name in ("kernel", "tried", "dropped", "dropped-but-mine")},
}
SECOND = {
    "course.toml": b"format = 1\n",
    **{f"part0/{name}.ipynb": BETTER for name in ("untouched", "run", "edited", "deleted", "课 程", "clash")},
    "part0/stable.ipynb": LESSON,
    **{f"part0/{name}.hip": b"new" for name in ("kernel", "tried", "added")},
}
WORK = {
    "answers/vector-add.hip": b"mine",
    "part0/edited.ipynb": EDITED,
    "part0/clash.ipynb": b'{"cells": []}',
    **{f"part0/{name}.ipynb": RUN for name in ("run", "stable")},
    **{f"part0/{name}.hip": b"mine" for name in ("tried", "dropped-but-mine")},
}
MERGED = {
    **SECOND,
    **WORK,
    "part0/run.ipynb": BETTER,
    "part0/run.mine.ipynb": RUN,
    **{f"part0/{name}.ipynb": BETTER for name in ("edited", "clash.new")},
    "part0/edited.mine.ipynb": EDITED,
    "part0/tried.new.hip": b"new",
}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def contents(folder):
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(name): (folder / name).read_bytes() for name in names if not str(name).startswith(".")}


def git(folder, *words):
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


class Laid:
    """A folder that `init` laid out."""

    def __init__(self, tmp_path, monkeypatch):
        self.root, self.site = tmp_path / "我的 课程", tmp_path / "site"
        monkeypatch.setattr(layout, "_INSTALLED", self.site)
        self.release(FIRST)
        layout.init(self.root)

    def release(self, files):
        put(self.site, {bundle.IN_PACKAGE: bundle.pack({name: File(content) for name, content in files.items()})})


class Cloned:
    def __init__(self, tmp_path, monkeypatch):
        self.root, self.origin = tmp_path / "我的 课程", tmp_path / "origin"
        git(tmp_path, "init", "origin")
        self.release(FIRST)
        git(tmp_path, "clone", self.origin.as_uri(), self.root)

    def release(self, files):
        git(self.origin, "rm", "-r", "--ignore-unmatch", ".")
        put(self.origin, files)
        git(self.origin, "add", ".")
        git(self.origin, "commit", "-m", "Release")


@pytest.fixture(params=[Laid, Cloned])
def copy(request, tmp_path, monkeypatch):
    """A learner's copy of the first release, with work in it, when the second is out."""
    copy = request.param(tmp_path, monkeypatch)
    assert contents(copy.root) == FIRST
    monkeypatch.setenv("GPULAB_COURSE", str(copy.root))
    put(copy.root, WORK)
    (copy.root / "part0/deleted.ipynb").unlink()
    copy.release(SECOND)
    return copy


def only(kind):
    return pytest.mark.parametrize("copy", [kind], indirect=True)


def test_an_update_brings_the_lessons_and_loses_no_work(copy):
    changes = {change.path.name: change for change in clone.update()}
    assert contents(copy.root) == MERGED
    assert (changes["run.ipynb"].outcome, changes["run.ipynb"].other.name) == ("updated", "run.mine.ipynb")
    assert (changes["edited.ipynb"].outcome, changes["edited.ipynb"].other.name) == ("updated", "edited.mine.ipynb")
    assert clone.update() == []
    assert contents(copy.root) == MERGED


def test_a_later_update_overwrites_nothing_that_an_earlier_one_left(copy):
    clone.update()
    put(copy.root, {"part0/edited.ipynb": (notes := notebook("more notes", "", BETTER))})
    copy.release({**SECOND, "part0/edited.ipynb": (best := notebook("best"))})
    clone.update()
    assert contents(copy.root) == {**MERGED, "part0/edited.ipynb": best, "part0/edited.mine-2.ipynb": notes}


@pytest.mark.parametrize("writes", [0, 3, 7])
def test_an_interrupted_update_is_finished_by_the_next(copy, monkeypatch, writes):
    left, write = iter(range(writes)), merging.write_whole

    def failing(path, content):
        if next(left, None) is None:
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(merging, "write_whole", failing)
        clone.update()
    clone.update()
    assert contents(copy.root) == MERGED


@only(Cloned)
def test_git_then_sees_only_the_learners_changes(copy, cli):
    done = cli("update")
    assert "Your old copy is run.mine.ipynb." in done.stdout
    assert git(copy.root, "rev-parse", "HEAD") == git(copy.origin, "rev-parse", "HEAD")
    changed = git(copy.root, "diff", "--name-only", "HEAD").split()
    assert changed == ["part0/clash.ipynb", "part0/stable.ipynb", "part0/tried.hip"]
    assert json.loads(cli("update", "--json").stdout) == {"files": []}


@only(Cloned)
@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("commit -am Mine", "commits of its own"),
        ("add answers", "staged"),
        ("switch --detach", "not on a branch"),
        ("remote set-url origin gone", "could not be fetched"),
    ],
)
def test_a_clone_that_cannot_be_updated_is_left_as_it_was(copy, command, words):
    git(copy.root, *command.split())
    before = contents(copy.root)
    with pytest.raises(GpulabError, match=words):
        clone.update()
    assert contents(copy.root) == before


@only(Laid)
@pytest.mark.parametrize(
    ("record", "words"),
    [
        (None, "did not lay out"),
        ("{", "damaged"),
        ('{"format": 1, "files": []}', "damaged"),
        ('{"format": 1, "files": {"../x": {"sha256": ""}}}', "outside the course"),
        ('{"format": 2}', "newer gpulab"),
    ],
)
def test_a_folder_whose_release_is_unknown_is_left_as_it_was(copy, record, words):
    (copy.root / releases.RECORD).write_text(record) if record else (copy.root / releases.RECORD).unlink()
    before = contents(copy.root)
    with pytest.raises(GpulabError, match=words):
        layout.init(copy.root)
    assert contents(copy.root) == before


@only(Laid)
def test_a_copy_cannot_be_updated_from_its_own_source(copy, monkeypatch):
    monkeypatch.setattr(layout, "_INSTALLED", copy.root / "src")
    with pytest.raises(GpulabError, match="uvx --refresh --from"):
        clone.update()


def test_init_refuses_a_file(cli, tmp_path):
    (tmp_path / "notes").touch()
    done = cli("init", "notes")
    assert done.returncode == 2 and "is a file" in done.stderr


def test_the_bundle_holds_all_that_git_does_except_for_ci(root):
    if not (root / ".git").exists():
        pytest.skip("needs a git clone")
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    wanted = {name for name in listed if (root / name).is_file() and not name.startswith((".ci/", ".github/"))}
    files = bundle.unpack(bundle.pack(bundle.from_folder(root)))
    assert files == {name: File((root / name).read_bytes(), os.access(root / name, os.X_OK)) for name in wanted}


@pytest.mark.parametrize("kind", ["folder", "link", "broken link"])
def test_what_stands_in_a_files_place_is_kept(copy, tmp_path, kind):
    path, beside = copy.root / "part0/kernel.hip", copy.root / "part0/kernel.new.hip"
    path.rename(tmp_path / "link")
    for place in (path, beside):
        place.mkdir() if kind == "folder" else place.symlink_to(tmp_path / kind)
    change = next(change for change in clone.update() if change.path == path)
    assert (change.outcome, change.other.name, change.other.read_bytes()) == ("kept", "kernel.new-2.hip", b"new")
    assert all(place.is_dir() if kind == "folder" else place.is_symlink() for place in (path, beside))
    assert clone.update() == []


def test_windows_line_endings_are_no_edit(copy):
    copy.release({**SECOND, "lines.hip": b"a\nb\n", "same.hip": b"a\n"})
    clone.update()
    put(copy.root, {"lines.hip": b"a\r\nb\r\n", "same.hip": b"a\r\n"})
    copy.release({**SECOND, "lines.hip": b"c\n", "same.hip": b"a\n"})
    assert [(change.path.name, change.outcome) for change in clone.update()] == [("lines.hip", "updated")]


def test_a_dropped_chapter_leaves_no_folder_unless_work_is_in_it(copy):
    copy.release({**SECOND, "old/solutions/a.hip": b"a", "old/exercises.py": b"", "used/a.hip": b"a"})
    clone.update()
    put(copy.root, {"old/__pycache__/exercises.pyc": b"", "used/notes.txt": b"mine"})
    copy.release({**SECOND, "old": b"now a file"})
    clone.update()
    assert contents(copy.root) == {**MERGED, "old": b"now a file", "used/notes.txt": b"mine"}


def test_an_update_that_may_not_write_says_how_to_finish(copy, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", str(path))

    with monkeypatch.context() as patch, pytest.raises(GpulabError, match=r"dropped\.hip: Permission denied.*again"):
        patch.setattr(Path, "unlink", refuse)
        clone.update()
    clone.update()
    assert contents(copy.root) == MERGED


@only(Cloned)
def test_an_instructor_is_told_to_merge_the_settings(copy, cli):
    put(copy.root, {"course.toml": b"format = 1\n# mine\n"})
    copy.release({**SECOND, "course.toml": b"format = 1\n# new\n"})
    assert "Copy what is new from course.new.toml" in cli("update").stdout
    assert (copy.root / "course.toml").read_bytes() == b"format = 1\n# mine\n"


@only(Cloned)
def test_a_damaged_clone_is_not_blamed_on_its_branch(copy):
    (copy.root / ".git/HEAD").unlink()
    with pytest.raises(GpulabError, match="git cannot use"):
        clone.update()


@pytest.mark.parametrize("name", ["x" * 300, "loop", "notes/course"])
def test_init_names_what_is_wrong_with_a_path(tmp_path, monkeypatch, name):
    monkeypatch.setattr(layout, "_INSTALLED", tmp_path)
    put(tmp_path, {bundle.IN_PACKAGE: bundle.pack({"a": File(b"")}), "notes": b""})
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(GpulabError, match=name):
        layout.init(tmp_path / name)


def test_the_bundle_passes_over_a_broken_link(tmp_path):
    put(tmp_path, {"docs/a.md": b"a"})
    (tmp_path / "docs/b.md").symlink_to("gone")
    assert list(bundle.from_folder(tmp_path)) == ["docs/a.md"]


def lesson(prose, published=None, **exercises):
    cells = [{"cell_type": "markdown", "source": prose}]
    cells += [{"cell_type": "code", "source": f"%%exercise {name}\n{text}"} for name, text in exercises.items()]
    metadata = json.loads(published)["metadata"] if published else {"gpulab": stamp({"cells": cells})}
    return json.dumps({"cells": cells, "metadata": metadata}).encode()


def texts(path):
    notebook = json.loads(path.read_text())
    return notebook["cells"][0]["source"], {name: text for _, name, text in exercise_cells(notebook)}


NAMES = ("saved", "unrun", "stale", "untouched", "moved")


def release_with(copy, version, **elsewhere):
    starters = {name: f"{name} starter {version}" for name in NAMES}
    files = {f"one/starters/{name}.hip": f"{text}\n".encode() for name, text in starters.items()}
    there = {name: starters.pop(name) for name in elsewhere}
    copy.release(
        {**SECOND, **files, "one/one.ipynb": lesson(version, **starters), "two.ipynb": lesson(version, **there)}
    )


@pytest.fixture
def worked(copy, answers):
    """The learner's notebook, after the release that changes its prose and starters is out."""
    release_with(copy, "first")
    clone.update()
    path = copy.root / "one/one.ipynb"
    put(answers, {"saved.hip": b"saved\n", "unrun.hip": b"ran\n", "stale.hip": b"newer\n"})
    put(answers, {"history/stale/2026-01-01.hip": b"older\n"})
    cells = {"saved": "saved starter first", "unrun": "typed", "stale": "older", "moved": "a draft"}
    path.write_bytes(lesson("first", path.read_bytes(), **cells, untouched="untouched starter first"))
    release_with(copy, "second", moved=True)
    return path


def test_a_worked_lesson_is_replaced_and_gets_the_learners_work(worked, answers):
    before, old = contents(answers), worked.read_bytes()
    clone.update()
    expected = {"saved": "saved", "unrun": "typed", "stale": "newer", "untouched": "untouched starter second"}
    assert texts(worked) == ("second", expected)
    assert texts(worked.parent.parent / "two.ipynb") == ("second", {"moved": "a draft"})
    assert worked.with_name("one.mine.ipynb").read_bytes() == old and contents(answers) == before
    assert clone.update() == []


def test_a_lesson_that_an_earlier_gpulab_left_behind_is_replaced(worked):
    """That one kept the learner's in its place, and put the new one beside it."""
    old = worked.read_bytes()
    clone.update()
    worked.with_name("one.mine.ipynb").unlink()
    starters = {name: f"{name} starter second" for name in NAMES[:-1]}
    put(worked.parent, {"one.ipynb": old, "one.new.ipynb": lesson("second", **starters)})
    clone.update()
    assert texts(worked)[0] == "second" and texts(worked)[1]["saved"] == "saved"
    assert sorted(path.name for path in worked.parent.glob("*.ipynb")) == ["one.ipynb", "one.mine.ipynb"]


def test_both_editions_get_the_work_and_neither_languages_starter_is_any(copy, answers):
    def release(version):
        english = {name: f"// {name} starter {version}" for name in ("typed", "untouched")}
        chinese = {name: f"// {name} 起始 {version}" for name in english}
        entries = (
            f'msgctxt "comment"\nmsgid "{english[name][3:]}"\nmsgstr "{chinese[name][3:]}"\n' for name in english
        )
        files = {f"one/starters/{name}.hip": f"{text}\n".encode() for name, text in english.items()}
        files |= {"one/one.ipynb": lesson(version, **english), "one/one.zh-CN.ipynb": lesson(version, **chinese)}
        copy.release({**SECOND, **files, "one/zh-CN.po": "\n".join(entries).encode()})

    release("first")
    clone.update()
    twin = copy.root / "one/one.zh-CN.ipynb"
    twin.write_bytes(lesson("first", twin.read_bytes(), typed="我的草稿", untouched="// untouched 起始 first"))
    release("second")
    clone.update()
    assert texts(twin)[1] == {"typed": "我的草稿", "untouched": "// untouched 起始 second"}
    assert texts(copy.root / "one/one.ipynb")[1] == {"typed": "我的草稿", "untouched": "// untouched starter second"}


def test_a_twin_that_an_earlier_gpulab_added_gets_the_work(copy):
    first, twin = lesson("first", typed="starter"), lesson("第二版", typed="起始")
    release = {"one/one.ipynb": File(lesson("second", typed="starter")), "one/one.zh-CN.ipynb": File(twin)}
    put(copy.root, {"one/one.ipynb": lesson("first", first, typed="a draft"), "one/one.zh-CN.ipynb": twin})
    known = {name: releases.released(name, file.content) for name, file in release.items()}
    merging.merge(copy.root, known, release)
    assert texts(copy.root / "one/one.zh-CN.ipynb") == ("第二版", {"typed": "a draft"})
