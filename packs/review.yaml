# Files that can make a program on the host run code. See sbx-review(1).
# Of the rules of one kind, the first that applies counts.
version: 1
rules:
  - kind: git-control
    severity: critical
    reason: git runs what this file names
    paths: ["**/.git/config", "**/.git/config.worktree", "**/.git/hooks/**", "**/.git/commondir",
            "**/.git/info/attributes", "**/.git/objects/info/*alternates", "**/.git/**/config",
            "**/.git/**/hooks/**", "**/.git/**/commondir"]
  - kind: git-control
    severity: high
    reason: repositories often include this in their git configuration
    paths: [.gitconfig, "*.gitconfig", .lfsconfig]

  - kind: submodule
    severity: critical
    reason: git fetches a submodule from a new address
    paths: [.gitmodules]
    line: 'url[[:blank:]]*='
  - kind: submodule
    severity: high
    reason: changes how git handles submodules
    paths: [.gitmodules]

  - kind: git-attributes
    severity: high
    reason: sends files through a git driver
    paths: [.gitattributes]
    line: '(filter|diff|merge)='
  - kind: git-attributes
    severity: medium
    reason: changes how git stores or shows files
    paths: [.gitattributes]

  - kind: auto-exec
    severity: high
    reason: a shell runs it on entering the folder
    paths: [.envrc, .envrc.*, .autoenv, .autoenv.zsh, mise.toml, .mise.toml, mise.*.toml,
            .mise.*.toml, "**/.mise/**", "**/.config/mise*/**", .rtx.toml, .rvmrc, flake.nix,
            shell.nix, devenv.nix, devbox.json]
  - kind: auto-exec
    severity: high
    reason: an editor can run it on opening the folder
    paths: ["**/.vscode/**", "*.code-workspace", "**/.idea/**", "**/.run/*.xml", "**/.fleet/**",
            "**/.zed/**", "**/.helix/**", "**/.devcontainer/**", .devcontainer.json, .exrc,
            .nvimrc, .nvim.lua, .lazy.lua, .vimrc, .lvimrc, .dir-locals.el, "*.sublime-project",
            .gdbinit, .lldbinit, .Rprofile, .ycm_extra_conf.py]
  - kind: auto-exec
    severity: high
    reason: runs as a git hook
    paths: ["**/.husky/**", .huskyrc*, "**/.githooks/**", .pre-commit-config.y*ml, lefthook*.*ml,
            .lefthook*.*ml, lefthook*.json, "**/.lefthook/**", .lintstagedrc*, lint-staged.config.*,
            .simple-git-hooks.*, .overcommit.yml]
  - kind: auto-exec
    severity: high
    reason: tells a package manager what to run or where to fetch from
    paths: [.npmrc, .yarnrc*, "**/.yarn/plugins/**", "**/.yarn/releases/**", .pnp.cjs, .pnpmfile.*,
            pnpm-workspace.yaml, bunfig.toml, binding.gyp, pip.conf, uv.toml, nuget.config,
            "**/.bundle/config"]
  - kind: auto-exec
    severity: high
    reason: Python or its tools run it unasked
    paths: [conftest.py, setup.py, setup.cfg, pyproject.toml, tox.ini, pytest.ini, noxfile.py,
            sitecustomize.py, usercustomize.py, "*.pth", .pdbrc]
  - kind: auto-exec
    severity: high
    reason: an editor's linter or formatter loads it as code
    paths: [eslint.config.*, .eslintrc.*js, prettier.config.*, .prettierrc.*js, tailwind.config.*]

  - kind: build
    severity: high
    reason: a build runs it
    paths: [Makefile, GNUmakefile, Makefile.am, "*.mk", configure, configure.ac, justfile, .justfile,
            Taskfile*.y*ml, Rakefile, "*.rake", "*.gradle", "*.gradle.kts", gradlew,
            gradle.properties, gradle-wrapper.*, pom.xml, mvnw, "**/.mvn/**", CMakeLists.txt,
            "*.cmake", CMake*Presets.json, meson.build, build.ninja, SConstruct, build.rs,
            Cargo.toml, "**/.cargo/config*", "*.sbt", Gemfile, "*.gemspec", Podfile, composer.json,
            deno.json, deno.jsonc, mix.exs, build.zig, Package.swift, "*.bazel", "*.bzl", .bazelrc,
            "*.csproj", "Directory.Build.*", gulpfile.*, Gruntfile.*, vite.config.*,
            webpack.config.*, Vagrantfile]
  - kind: build
    severity: medium
    reason: describes a container, and what it may mount
    paths: [Dockerfile, Dockerfile.*, "*.Dockerfile", Containerfile, docker-compose*.y*ml,
            compose.y*ml, compose.*.y*ml, docker-bake.*]
  - kind: build
    severity: medium
    reason: chooses the toolchain that a version manager runs
    paths: [.tool-versions, .nvmrc, .node-version, .python-version, .ruby-version, .java-version,
            .go-version, .sdkmanrc, rust-toolchain, rust-toolchain.toml, global.json]

  - kind: ci
    severity: medium
    reason: runs in CI, with its secrets
    paths: ["**/.github/workflows/**", "**/.github/actions/**", action.y*ml, .gitlab-ci.yml,
            "**/.circleci/**", "**/.buildkite/**", "**/.ci/**", "**/.forgejo/workflows/**",
            "**/.gitea/workflows/**", "**/.woodpecker*/**", .drone.yml, .travis.yml, Jenkinsfile,
            azure-pipelines*.y*ml, bitbucket-pipelines.yml, cloudbuild.y*ml, buildspec.y*ml]

  - kind: dependencies
    severity: medium
    reason: decides which packages are installed, and from where
    paths: [package-lock.json, npm-shrinkwrap.json, yarn.lock, pnpm-lock.yaml, bun.lock, bun.lockb,
            deno.lock, Cargo.lock, go.mod, go.sum, go.work, poetry.lock, uv.lock, pdm.lock, Pipfile,
            Pipfile.lock, requirements*.txt, Gemfile.lock, composer.lock, mix.lock, flake.lock,
            Podfile.lock, packages.lock.json]

  - kind: ignore-rules
    severity: medium
    reason: hides more paths from git status and from searches
    paths: [.gitignore, .ignore, .rgignore]
    line: '^[[:blank:]]*[^#![:space:]]'

# The scripts in package.json that a package manager runs without being asked for them by name.
lifecycle_scripts: [preinstall, install, postinstall, preprepare, prepare, postprepare, prepublish,
                    prepublishOnly, publish, postpublish, prepack, postpack, preuninstall, uninstall,
                    postuninstall, preversion, version, postversion, dependencies,
                    "pnpm:devPreinstall"]
# The keys in package.json that configure a git hook or the package manager.
hook_keys: [husky, lint-staged, simple-git-hooks, pre-commit, packageManager, pnpm,
            trustedDependencies]
