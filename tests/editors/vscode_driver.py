"""VS Code (code-server) with the packaged extension, driven through a browser."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import quote

from editor_setting import PATIENCE_SECONDS, driver, eventually, lacking, program

EXTENSION = Path(__file__).parents[2] / "editors" / "vscode"

QUIET_SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
OFFLINE_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def package(folder):
    if not (EXTENSION / "node_modules").exists():
        lacking("`npm ci` in editors/vscode")
    vsix = folder / "xrefd.vsix"
    command = [program("npm"), "run", "package", "--", "--out", vsix]
    subprocess.run(command, cwd=EXTENSION, check=True)
    return vsix


def write_settings(home, level, settings):
    """The level is "User", or "Machine" for the settings of the remote side."""
    path = home / "data" / level / "settings.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))


@contextlib.contextmanager
def code_server(home, environment, *options):
    """The address of a code-server on this machine that has the extension installed."""
    executable = Path(program("code-server"))
    # The extension gets a login shell's PATH, so the server is put where pipx would put it.
    (home / ".local" / "bin").mkdir(parents=True)
    (home / ".local" / "bin" / "xrefd").symlink_to(shutil.which("xrefd", path=environment["PATH"]))
    # conda's code-server runs the first node on the PATH, and needs the one beside it.
    path = os.pathsep.join([str(executable.parent), environment["PATH"]])
    environment = environment | {"PATH": path, "EXTENSIONS_GALLERY": "{}"}
    command = [executable, "--user-data-dir", home / "data", "--extensions-dir", home / "installed"]
    command += ["--disable-telemetry", "--disable-update-check"]
    subprocess.run([*command, "--install-extension", package(home)], env=environment, check=True)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy", *options]
    log = home / "code-server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        ) as process,
    ):
        try:
            yield eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextlib.contextmanager
def chromium():
    executable = program("chromium", "chromium-browser", "google-chrome")
    with driver("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=executable, args=OFFLINE_BROWSER, chromium_sandbox=os.geteuid() != 0
        )


class Window:
    def __init__(self, browser, address, place, **page_options):
        defaults = {"viewport": {"width": 1280, "height": 900}, "permissions": ["clipboard-read"]}
        self.page = page = browser.new_page(**defaults | page_options)
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.goto(f"{address}/?{'folder' if place.is_dir() else 'workspace'}={quote(str(place))}")
        self.keys = page.keyboard
        self.view = page.locator(".part.sidebar")
        self.input = page.locator(".quick-input-box input")
        page.locator(".explorer-folders-view").get_by_role("treeitem").first.wait_for()

    def pick(self, label):
        self.page.locator(".quick-input-list .monaco-list-row", has_text=label).first.click()

    def quick_open(self, text, label):
        self.keys.press("F1")
        self.input.fill(text)
        self.pick(label)

    def run(self, command):
        self.quick_open(f">{command}", command)

    def answer(self, prompt, text):
        self.page.locator(".quick-input-title", has_text=prompt).wait_for()
        self.input.fill(text)
        self.keys.press("Enter")

    def open(self, name):
        self.quick_open(name, Path(name).name)
        self.wait_for_tab(Path(name).name)

    def go_to(self, line, column):
        self.quick_open(f":{line}:{column}", re.compile(f"line {line}", re.IGNORECASE))
        self.wait_for_status(f"Ln {line},")

    def wait_for_tab(self, name):
        self.page.locator(".tab.active", has_text=name).wait_for()

    def wait_for_status(self, text):
        self.page.locator(".statusbar-item", has_text=text).first.wait_for()

    def wait_for_server(self, state):
        self.page.locator(f'.statusbar-item[aria-label^="xrefd: {state}"]').wait_for()

    def wait_for_message(self, text):
        self.view.locator(".message", has_text=text).wait_for()

    def wait_for_notice(self, text):
        self.page.locator(".notification-list-item", has_text=text).first.wait_for()

    def notices(self):
        return self.page.locator(".notification-list-item-message").all_inner_texts()

    def press_in_notice(self, text, button):
        notice = self.page.locator(".notification-list-item", has_text=text).first
        notice.get_by_role("button", name=button).click()

    def message(self):
        return " ".join(self.view.locator(".message").inner_text().split())

    def row(self, text):
        return self.view.get_by_role("treeitem").filter(has_text=text).first

    def rows(self):
        """Each row in sight, indented by its level."""
        return self.view.get_by_role("treeitem").evaluate_all(
            """rows => rows
              .sort((a, b) => a.dataset.index - b.dataset.index)
              .map(row => ' '.repeat(row.ariaLevel - 1) +
                [...row.querySelectorAll('.label-name, .label-description')]
                  .map(part => part.textContent).join(' ').replace(/\\s+/g, ' ').trim())"""
        )

    def wait_for_rows(self, expected):
        with contextlib.suppress(AssertionError):
            eventually(lambda: self.rows() == expected)
        assert self.rows() == expected, "\n".join(self.rows())
