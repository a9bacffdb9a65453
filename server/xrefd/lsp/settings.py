"""The editor's settings, and offering the features that they leave on."""

from collections.abc import Callable
from typing import Any

import msgspec
from lsprotocol import types

from xrefd.lsp.client import Client
from xrefd.lsp.connection import Json

SECTION = "xrefd"

# Each standard feature is named as its capability is. This is the method that registers it.
_REGISTERED_AS = {
    "references": types.TEXT_DOCUMENT_REFERENCES,
    "definition": types.TEXT_DOCUMENT_DEFINITION,
    "declaration": types.TEXT_DOCUMENT_DECLARATION,
    "typeDefinition": types.TEXT_DOCUMENT_TYPE_DEFINITION,
    "implementation": types.TEXT_DOCUMENT_IMPLEMENTATION,
    "hover": types.TEXT_DOCUMENT_HOVER,
    "documentHighlight": types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT,
    "documentSymbol": types.TEXT_DOCUMENT_DOCUMENT_SYMBOL,
    "workspaceSymbol": types.WORKSPACE_SYMBOL,
    "callHierarchy": types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY,
    "typeHierarchy": types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY,
    "documentLink": types.TEXT_DOCUMENT_DOCUMENT_LINK,
    "foldingRange": types.TEXT_DOCUMENT_FOLDING_RANGE,
    "selectionRange": types.TEXT_DOCUMENT_SELECTION_RANGE,
    "rename": types.TEXT_DOCUMENT_RENAME,
}
FEATURES = (*_REGISTERED_AS, "switchSourceHeader")
_WITH_PROGRESS = {"references", "implementation", "callHierarchy", "typeHierarchy", "rename"}


class Settings(msgspec.Struct, frozen=True, rename="camel"):
    features: dict[str, bool] = {}
    include_undecided: bool = False
    profile: str = ""  # overrules that of each tree's settings file
    libraries: list[str] = []  # so do these, if there are any
    include_library_uses: bool = False
    link: bool = True

    def is_on(self, feature: str) -> bool:
        return self.features.get(feature, True)


class Preferences:
    """The settings in force: those given at the start, under those that the editor holds now."""

    def __init__(self, client: Client, initial: Any) -> None:
        self._client = client
        self.on_change: Callable[[], object] = bool
        self._initial = self.settings = Settings()
        self._initial = self.settings = self._laid_over_initial(initial)

    def providers(self) -> Json:
        """The capabilities to announce. They cannot be withdrawn, so a feature that is switched
        off later answers nothing."""
        return {
            f"{feature}Provider": self._options(feature) or feature != "documentLink" or {}
            for feature in _REGISTERED_AS
            if self._initial.is_on(feature)
        }

    def changed(self, pushed: Any = None) -> None:
        """Some clients push their settings, some only say that it is time to ask."""
        if isinstance(pushed, dict) and SECTION in pushed:
            self._adopt(pushed[SECTION])
        elif self._client.can("workspace.configuration"):
            self._client.ask(
                types.WORKSPACE_CONFIGURATION,
                {"items": [{"section": SECTION}]},
                lambda found: self._adopt(found[0] if found and isinstance(found, list) else None),
            )

    def _laid_over_initial(self, given: Any) -> Settings:
        if not given:
            return self._initial
        if isinstance(given, dict):  # Lua sends an empty table as a list
            given = {key: value for key, value in given.items() if value not in (None, [])}
            given.setdefault("includeUndecided", self._initial.include_undecided)
            given.setdefault("includeLibraryUses", self._initial.include_library_uses)
            given.setdefault("link", self._initial.link)
            given.setdefault("libraries", self._initial.libraries)
            given["profile"] = given.get("profile") or self._initial.profile
        try:
            settings = msgspec.convert(given, Settings)
        except msgspec.ValidationError as error:
            self._client.show(f"the settings were not taken: {error}")
            return self.settings
        if unknown := sorted(settings.features.keys() - FEATURES):
            self._client.show(f"the settings name no feature of ours: {', '.join(unknown)}")
        return msgspec.structs.replace(
            settings, features=self._initial.features | settings.features
        )

    def _adopt(self, given: Any) -> None:
        before, self.settings = self.settings, self._laid_over_initial(given)
        if self.settings != before:
            self.on_change()
        for feature, method in _REGISTERED_AS.items():
            is_on = self.settings.is_on(feature)
            if self._initial.is_on(feature) or is_on == before.is_on(feature):
                continue
            registration: Json = {"id": feature, "method": method}
            if not self._client.can(f"{_capability(feature)}.dynamicRegistration"):
                if is_on:
                    self._client.show(f"restart the server to switch {feature} on")
            elif is_on:
                registration["registerOptions"] = {"documentSelector": None} | self._options(
                    feature
                )
                params = {"registrations": [registration]}
                self._client.ask(types.CLIENT_REGISTER_CAPABILITY, params)
            else:  # the protocol's own spelling
                params = {"unregisterations": [registration]}
                self._client.ask(types.CLIENT_UNREGISTER_CAPABILITY, params)

    def _options(self, feature: str) -> Json:
        options: Json = {"workDoneProgress": True} if feature in _WITH_PROGRESS else {}
        if feature == "rename" and self._client.can("textDocument.rename.prepareSupport"):
            options["prepareProvider"] = True
        return options


def _capability(feature: str) -> str:
    return "workspace.symbol" if feature == "workspaceSymbol" else f"textDocument.{feature}"
