"""Making files to read, and reading them."""

import pytest

from chalklearn.language import ChalkError, to_words
from chalklearn.table.reader import ReadOptions, load_table


class Desk:
    """A scratch folder. A file's content is text, bytes, or the path of one already made."""

    def __init__(self, folder):
        self.folder = folder

    def file(self, content, name="table.csv"):
        if not isinstance(content, str | bytes):
            return content
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def load(self, content, name="table.csv", kinds=None, usual=(), **options):
        table = load_table(self.file(content, name), ReadOptions(**options), kinds, usual)
        for note in table.notes:
            assert to_words(note, "en") != to_words(note, "zh")
        return table

    def columns(self, content, **options):
        return self.load(content, **options).frame.to_dict(as_series=False)

    def notices(self, content, **options):
        return " ".join(to_words(note, "en") for note in self.load(content, **options).notices)

    def error(self, content, **options):
        with pytest.raises(ChalkError) as caught:
            self.load(content, **options)
        assert caught.value.to_text("zh") != str(caught.value)
        return str(caught.value)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return Desk(tmp_path_factory.mktemp("desk"))
