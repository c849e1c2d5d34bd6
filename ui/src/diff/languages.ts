/**
 * Maps a grammar to the file extensions and names that use it. Any other extension is taken as a
 * grammar's name.
 */
const GRAMMARS: Record<string, string> = {
  c: "h cc cpp cxx hpp",
  elixir: "ex exs",
  html: "htm vue svelte",
  make: "mk",
  python: "pyi",
  ruby: "gemfile rakefile",
  tsx: "js mjs cjs",
  xml: "svg plist",
};

export function languageOf(path: string): string {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const found = Object.entries(GRAMMARS).find(([, names]) => names.split(" ").includes(ending));
  return found?.[0] ?? ending;
}
