// Suffixes that compilers share with other languages are told apart by the file's text.
// editors/nvim/lua/xrefd/detect.lua has the same rules.

interface Rule {
  suffix: RegExp;
  language: string;
  fits(text: string): boolean;
}

function opensWithForm(text: string): boolean {
  const code = text.replace(/;[^\n]*|\/\*[^]*?\*\//g, "");
  return /^\s*\(\s*(define_\w+|include\s+"|automata_option)/.test(code);
}

function looksLikeC(text: string): boolean {
  return /^\s*(\/[/*]|#\s*(if|ifn?def|define|include|pragma)\b|[A-Za-z_]\w*\s*\()/.test(text);
}

function holdsOptions(text: string): boolean {
  return /^(Common|Target|Driver|Language|Variable|TargetVariable|HeaderInclude|Enum)\b/m.test(
    text,
  );
}

const RULES: Rule[] = [
  { suffix: /\.md$/, language: "gcc-md", fits: opensWithForm },
  {
    suffix: /\.opt$/,
    language: "gcc-opt",
    fits: (text) => /^\s*;/.test(text) || holdsOptions(text),
  },
  {
    suffix: /\.pd$/,
    language: "gcc-pd",
    fits: (text) => /^\s*(\/\*|\((simplify|match|for)\b)/.test(text),
  },
  { suffix: /\.(def|inc)$/, language: "cpp", fits: looksLikeC },
];

/** Whether the name alone shows that the file bears on answers. */
export function hasSourceName(path: string): boolean {
  return (
    /\.([ch](c|h|pp|xx|\+\+)?|cp|cuh?|cppm|ixx|inc|inl|[it]pp|tcc|mm|def|td)$/i.test(path) ||
    /\/(\.xrefd\.toml|\.gitignore|compile_commands\.json)$/.test(path)
  );
}

export function detectLanguage(path: string, text: () => string): string | undefined {
  return RULES.find((rule) => rule.suffix.test(path) && rule.fits(text()))?.language;
}
