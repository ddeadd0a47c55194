from gpulab.notebook.changes import show_changes

OLD, NEW = "a\nb\nc\nd\ne\n--i;", "A\nb\nc\nd\ne\n++i;"
FIRST, LAST = ["\x1b[31m-a\x1b[0m", "\x1b[32m+A\x1b[0m"], ["\x1b[31m---i;\x1b[0m", "\x1b[32m+++i;\x1b[0m"]


def test_changes_are_coloured_and_dots_stand_for_what_lies_between(capsys):
    show_changes(OLD, NEW, context=1)
    assert capsys.readouterr().out.splitlines() == [*FIRST, " b", " ...", " e", *LAST]


def test_with_no_context_only_the_changes_are_shown(capsys):
    show_changes(OLD, NEW, context=0)
    assert capsys.readouterr().out.splitlines() == FIRST + LAST
