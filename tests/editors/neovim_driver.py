"""A headless Neovim with the plugin, driven by keys and commands."""

import contextlib
import subprocess
from pathlib import Path

from editor_setting import driver, editor_environment, eventually, program

PLUGIN = Path(__file__).parents[2] / "editors" / "nvim"

KEEP_NOTICES = """
_G.notices = {}
vim.notify = function(message) table.insert(_G.notices, message) end
"""


class Neovim:
    def __init__(self, api):
        self.api = api
        self.lua = api.exec_lua
        self.command = api.command

    def edit(self, name):
        self.command(f"edit {name}")
        eventually(self.is_attached)

    def is_attached(self):
        return self.lua("return #vim.lsp.get_clients({ name = 'xrefd', bufnr = 0 }) > 0")

    def point_at(self, pattern):
        self.command("normal! gg0")
        assert self.api.funcs.search(pattern, "c"), pattern

    def keys(self, keys):
        self.api.feedkeys(self.api.replace_termcodes(keys), "mtx", False)

    def listed(self, command=None):
        """The list's lines, once the command has changed them."""
        version = "return vim.fn.getbufvar('xrefd://references', 'changedtick')"
        if command:
            before = self.lua(version)
            self.command(command)
            eventually(lambda: self.lua(version) != before)
        lines = self.api.funcs.getbufline("xrefd://references", 1, "$")
        return [" ".join(line.split()) for line in lines]

    def changes(self):
        """What the list says of changes since its search."""
        namespace = self.api.api.create_namespace("xrefd.changes")
        buffer = self.api.funcs.bufnr("xrefd://references")
        [(*_, mark)] = self.api.api.buf_get_extmarks(buffer, namespace, 0, -1, {"details": True})
        return [line[0][0] for line in mark.get("virt_lines", [])]

    def notice(self, command):
        self.lua("_G.notices = {}")
        self.command(command)
        return eventually(lambda: self.lua("return _G.notices"))[0]

    def place(self):
        """The file, the line, and the text from the cursor on."""
        line, column = self.api.current.window.cursor
        rest = self.api.current.line.encode()[column:].decode()
        return Path(self.api.current.buffer.name).name, line, rest

    def quickfix(self):
        return eventually(self.api.funcs.getqflist)


@contextlib.contextmanager
def neovim(tree, home):
    executable, pynvim = program("nvim"), driver("pynvim")
    home.mkdir()
    socket = home / "socket"
    arguments = ["--clean", "-n", "--headless", "--listen", f"./{socket.name}"]
    arguments += ["--cmd", f"lua vim.opt.runtimepath:prepend([[{PLUGIN}]])"]
    # A socket's path is short, so both ends name it from its own folder.
    with subprocess.Popen(
        [executable, *arguments], cwd=home, env=editor_environment(home), stdin=subprocess.DEVNULL
    ) as process:
        try:
            eventually(socket.exists)
            with contextlib.chdir(home):
                api = pynvim.attach("socket", path=socket.name)
            with api:
                eventually(lambda: api.vvars["vim_did_enter"])
                api.api.set_current_dir(str(tree))
                api.exec_lua(KEEP_NOTICES + "vim.lsp.enable('xrefd')")
                yield Neovim(api)
        finally:
            process.terminate()
