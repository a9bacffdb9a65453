// Inside the diagram's panel: asks for the diagram, draws it, and reports which node was chosen.

/// <reference lib="dom" />

import mermaid from "mermaid";

declare function acquireVsCodeApi(): { postMessage(message: { node?: string }): void };

const host = acquireVsCodeApi();
const isDark = /vscode-(dark|high-contrast)(?!-light)/.test(document.body.className);
mermaid.initialize({
  startOnLoad: false,
  securityLevel: "strict",
  theme: isDark ? "dark" : "default",
  maxEdges: 2000,
  maxTextSize: 1_000_000,
  flowchart: { useMaxWidth: false },
});

function note(text: string): void {
  const item = Object.assign(document.createElement("li"), { textContent: text });
  document.getElementById("notes")?.append(item);
}

async function draw(source: string): Promise<void> {
  const diagram = document.getElementById("diagram");
  if (!diagram) return;
  diagram.innerHTML = (await mermaid.render("drawing", source)).svg;
  for (const box of Array.from(diagram.querySelectorAll<SVGElement>(".node"))) {
    const node = box.dataset.id;
    box.tabIndex = 0;
    box.addEventListener("click", () => node && host.postMessage({ node }));
    box.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" && node) host.postMessage({ node });
    });
  }
}

window.addEventListener(
  "message",
  ({ data }: MessageEvent<{ source: string; notes: string[] }>) => {
    data.notes.forEach(note);
    draw(data.source).catch((error: unknown) => note(`It cannot be drawn: ${String(error)}`));
  },
);
host.postMessage({});
