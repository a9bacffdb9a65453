import pytest
from fake_editor import Editor


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("cache")).initialize()
    yield editor
    editor.end()


@pytest.fixture
def editor(shared_editor, tmp_path):
    """One server for most tests, since starting it takes longer than they do."""
    shared_editor.received.clear()
    yield shared_editor
    for path in shared_editor.opened:
        shared_editor.close(path)
    shared_editor.opened.clear()
    shared_editor.folders(removed=[tmp_path, *tmp_path.iterdir()])
    shared_editor.configure()
    shared_editor.request("workspace/symbol", {"query": ""})
    assert not [m for m in shared_editor.messages("window/logMessage") if "Traceback" in m]


@pytest.fixture
def start_editor(tmp_path_factory):
    """Starts a server that is not yet initialized."""
    editors = []

    def start(*arguments):
        editors.append(Editor(tmp_path_factory.mktemp("cache"), arguments))
        return editors[-1]

    yield start
    for editor in editors:
        editor.end()
