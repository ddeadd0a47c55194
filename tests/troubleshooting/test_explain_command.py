import json

import pytest

LOG = "训练开始\r\n\x1b[31mRuntimeError: No HIP GPUs are available\x1b[0m\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"])
def test_a_file_in_any_encoding(cli, tmp_path, encoding):
    (tmp_path / "log").write_bytes(LOG.encode(encoding)[:-1])  # cut short, as by a crash
    done = cli("explain", "log", "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert "ROCR_VISIBLE_DEVICES" in result["matches"][0]["cause"]
    assert "env | grep" in result["matches"][0]["fix"]
    assert result["query"] == "RuntimeError No HIP GPUs are available"


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_standard_input(cli, arguments):
    done = cli("explain", *arguments, input=LOG)
    assert done.returncode == 0
    assert done.stdout.startswith("1. hidden-gpu\n   Cause: ")
    assert "`env | grep VISIBLE_DEVICES`" in done.stdout
    assert done.stdout.endswith("RuntimeError No HIP GPUs are available\n")


def test_an_unknown_log_gets_only_the_query(cli):
    done = cli("explain", "--json", input="ValueError: the moon is in the wrong phase")
    assert done.returncode == 0
    assert json.loads(done.stdout) == {"matches": [], "query": "ValueError the moon is in the wrong phase"}


@pytest.mark.parametrize(("arguments", "words"), [([], "empty"), (["absent.log"], "absent.log"), (["."], "directory")])
def test_bad_input_is_named(cli, arguments, words):
    done = cli("explain", *arguments, "--json", input="\n")
    assert done.returncode == 2
    assert words in json.loads(done.stdout)["error"]
