//! Which files decide what `setup` installs.

/// The manifests, lock files and settings of package managers, by file name.
const NAMES: &str = "package.json package-lock.json npm-shrinkwrap.json .npmrc .yarnrc .yarnrc.yml \
    pnpm-lock.yaml pnpm-workspace.yaml bun.lockb deno.json deno.jsonc .nvmrc .node-version \
    pyproject.toml setup.py setup.cfg Pipfile environment.yml environment.yaml .python-version \
    pixi.toml Cargo.toml rust-toolchain rust-toolchain.toml go.mod go.sum go.work Gemfile \
    .ruby-version composer.json mix.exs pom.xml build.gradle build.gradle.kts settings.gradle \
    settings.gradle.kts libs.versions.toml build.sbt Package.swift Package.resolved Podfile \
    pubspec.yaml packages.lock.json Directory.Packages.props vcpkg.json conanfile.txt conanfile.py \
    .tool-versions mise.toml .gitmodules .worktreeinclude";
const ENDINGS: [&str; 6] = [".lock", ".lockfile", ".gemspec", ".csproj", ".fsproj", ".cabal"];

/// Whether `setup` has to run again once the file at `path` has changed. That holds for a manifest
/// or a lock file in any folder, and for a file or folder that the command names.
pub fn affects_setup(command: &str, path: &str) -> bool {
    is_manifest(path) || names(command, path)
}

fn is_manifest(path: &str) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let lists_requirements = (name.ends_with(".txt") || name.ends_with(".in"))
        && [name, folder]
            .iter()
            .any(|it| it.contains("requirements") || it.contains("constraints"));
    lists_requirements
        || NAMES.split(' ').any(|known| known == name)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn names(command: &str, path: &str) -> bool {
    let words = command.split(|c: char| c.is_whitespace() || "\"'`;&|<>()=".contains(c));
    words.map(|word| word.trim_start_matches("./").trim_end_matches('/')).any(|word| match word {
        "make" => path.eq_ignore_ascii_case("makefile"),
        "just" => path.eq_ignore_ascii_case("justfile"),
        _ => path.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn setup_depends_on_manifests_and_on_what_its_command_names() {
        for (command, path, expected) in [
            ("npm ci", "package-lock.json", true),
            ("npm ci", "packages/ui/package.json", true),
            ("npm ci", "src/package.js", false),
            ("uv sync", "uv.lock", true),
            ("pip install -e .", "requirements/dev.txt", true),
            ("pip install -e .", "src/a.py", false),
            ("./scripts/bootstrap --all", "scripts/bootstrap", true),
            ("./scripts/bootstrap --all", "scripts/bootstrap.md", false),
            ("cp -R vendor/ .deps", "vendor/a/b.c", true),
            ("gen --schema='api.yaml'", "api.yaml", true),
            ("make deps", "Makefile", true),
            ("npm  ci", "README.md", false),
        ] {
            assert_eq!(super::affects_setup(command, path), expected, "{command}: {path}");
        }
    }
}
