import pytest

from casework.storage.files import whole_file


@pytest.mark.parametrize("failure", [OSError("No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path, failure):
    (old := tmp_path / "old.txt").write_text("kept")
    for path in (old, tmp_path / "new.txt"):
        with pytest.raises(type(failure)), whole_file(path, replace=True) as draft:
            draft.write_text("half")
            raise failure
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "kept"


def test_a_file_is_replaced_only_on_request_and_through_its_link(tmp_path):
    path, link = tmp_path / "new/page.md", tmp_path / "link.md"
    with whole_file(path) as draft:
        draft.write_text("first")
        assert not path.exists()
    with pytest.raises(FileExistsError), whole_file(path) as draft:
        draft.write_text("second")
    assert path.read_text() == "first"
    link.symlink_to(path)
    with whole_file(link, replace=True) as draft:
        draft.write_text("third")
    assert path.read_text() == "third" and link.is_symlink()
