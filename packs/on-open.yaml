# What a program on the host runs merely because the folder is opened or entered, or a commit is
# made in it. A run's changes to these are set aside until the user accepts them: sandbox-review(1).
# Folders themselves never count, so the name of one matches only a link that stands in for it.
version: 1
paths: [
  # Shells
  .envrc, .autoenv, .autoenv.zsh, .rvmrc, mise.toml, .mise.toml, mise.*.toml, .mise.*.toml,
  .rtx.toml, .mise, "**/.mise/config*.toml", "**/.config/mise.toml", "**/.config/mise",
  "**/.config/mise/config*.toml",
  # Editors
  .vscode, "**/.vscode/tasks.json", "**/.vscode/settings.json", "**/.vscode/mcp.json",
  "*.code-workspace", .idea, "**/.idea/startup.xml", "**/.idea/watcherTasks.xml", .zed,
  "**/.zed/settings.json", .helix, "**/.helix/*.toml", .devcontainer, .devcontainer.json,
  "**/.devcontainer/**/devcontainer.json", .exrc, .nvimrc, .nvim.lua, .lazy.lua, .lvimrc,
  .dir-locals.el, .ycm_extra_conf.py, .Rprofile,
  # Agents
  .mcp.json, .claude, "**/.claude/settings*.json", "**/.claude/hooks/**", .codex,
  "**/.codex/config.toml", "**/.codex/hooks.json", "**/.codex/hooks/**", .cursor,
  "**/.cursor/mcp.json", "**/.cursor/hooks.json", "**/.cursor/hooks/**", .gemini,
  "**/.gemini/settings.json", "**/.gemini/hooks/**", opencode.json, opencode.jsonc, .opencode,
  "**/.opencode/plugin*/**", .github, "**/.github/hooks/**",
  # What they start their servers with
  .npmrc,
  # Git hooks, and what tells their managers what to run
  .husky, "**/.husky/*-*", "**/.githooks/**", "**/.lefthook/**", lefthook*.*ml, .lefthook*.*ml,
  .pre-commit-config.y*ml,
]
