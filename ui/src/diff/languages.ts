import type { LanguageInput } from "shiki/core";

/** Each grammar is a chunk of its own, with the endings and names of the files that it reads. */
const LANGUAGES: Record<string, [string, LanguageInput]> = {
  c: ["c h cc cpp cxx hpp", () => import("shiki/langs/c.mjs")],
  csharp: ["cs", () => import("shiki/langs/csharp.mjs")],
  css: ["css scss less", () => import("shiki/langs/css.mjs")],
  dart: ["dart", () => import("shiki/langs/dart.mjs")],
  docker: ["dockerfile", () => import("shiki/langs/docker.mjs")],
  elixir: ["ex exs", () => import("shiki/langs/elixir.mjs")],
  go: ["go", () => import("shiki/langs/go.mjs")],
  html: ["html htm vue svelte", () => import("shiki/langs/html.mjs")],
  java: ["java", () => import("shiki/langs/java.mjs")],
  json: ["json jsonc jsonl", () => import("shiki/langs/json.mjs")],
  kotlin: ["kt kts", () => import("shiki/langs/kotlin.mjs")],
  lua: ["lua", () => import("shiki/langs/lua.mjs")],
  make: ["makefile mk", () => import("shiki/langs/make.mjs")],
  markdown: ["md mdx", () => import("shiki/langs/markdown.mjs")],
  php: ["php", () => import("shiki/langs/php.mjs")],
  python: ["py pyi", () => import("shiki/langs/python.mjs")],
  ruby: ["rb gemfile rakefile", () => import("shiki/langs/ruby.mjs")],
  rust: ["rs", () => import("shiki/langs/rust.mjs")],
  shellscript: ["sh bash zsh", () => import("shiki/langs/shellscript.mjs")],
  sql: ["sql", () => import("shiki/langs/sql.mjs")],
  swift: ["swift", () => import("shiki/langs/swift.mjs")],
  toml: ["toml", () => import("shiki/langs/toml.mjs")],
  tsx: ["tsx jsx js mjs cjs", () => import("shiki/langs/tsx.mjs")],
  typescript: ["ts mts cts", () => import("shiki/langs/typescript.mjs")],
  xml: ["xml svg plist", () => import("shiki/langs/xml.mjs")],
  yaml: ["yaml yml", () => import("shiki/langs/yaml.mjs")],
};

export function languageOf(path: string) {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const found = Object.entries(LANGUAGES).find(([, [names]]) => names.split(" ").includes(ending));
  return found && { name: found[0], grammar: found[1][1] };
}
