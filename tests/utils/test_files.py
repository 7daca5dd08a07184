"""Input discovery and atomic replacement of output directories."""

import pytest
from support import read_file_tree

from tokenmill import TokenmillError
from tokenmill.utils.atomic import create_atomic_directory
from tokenmill.utils.input_files import FileKind, find_inputs

TEXT_FILES = FileKind("text", lambda name: name.endswith(".txt"))


def create_files(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)


def list_origins(*paths):
    return [file.origin for file in find_inputs(paths, TEXT_FILES)]


def test_directory_yields_each_visible_file_once(tmp_path):
    create_files(tmp_path, "b.TXT", "sub/a.txt", ".hidden.txt", ".git/c.txt", "d.png")
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert list_origins(tmp_path, tmp_path / "b.TXT") == ["b.TXT", "sub/a.txt"]
    assert list_origins(tmp_path / "d.png") == ["d.png"]


def test_error_names_a_missing_or_empty_input(tmp_path):
    with pytest.raises(TokenmillError, match="nowhere: no such file"):
        list_origins(tmp_path / "nowhere")
    with pytest.raises(TokenmillError, match="contains no text"):
        list_origins(tmp_path)


def write_output(output_directory, *names, inputs=(), fail=False):
    with create_atomic_directory(
        output_directory, marker="done", owned_patterns=["*.part"], inputs=inputs
    ) as temporary_directory:
        create_files(temporary_directory, "done", *names)
        if fail:
            raise KeyboardInterrupt


def test_output_is_replaced_atomically(tmp_path):
    write_output(tmp_path / "out", "1.part", "2.part")
    with pytest.raises(KeyboardInterrupt):
        write_output(tmp_path / "out", "3.part", fail=True)
    assert sorted(read_file_tree(tmp_path)) == ["out/1.part", "out/2.part", "out/done"]
    write_output(tmp_path / "out", "3.part")
    assert sorted(read_file_tree(tmp_path)) == ["out/3.part", "out/done"]


@pytest.mark.parametrize(
    "existing_names", [["1.part"], ["done", "thesis.tex"], ["done", "inner/1.part", "inner/done"]]
)
def test_directory_with_user_files_is_not_replaced(tmp_path, existing_names):
    create_files(tmp_path, *existing_names)
    with pytest.raises(TokenmillError, match="did not write"):
        write_output(tmp_path)
    assert sorted(read_file_tree(tmp_path)) == existing_names


def test_directory_with_an_input_is_not_replaced(tmp_path):
    write_output(tmp_path / "out", "1.part")
    with pytest.raises(TokenmillError, match="contains the input"):
        write_output(tmp_path / "out", inputs=[tmp_path / "out/1.part"])
