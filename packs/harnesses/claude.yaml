version: 1
name: claude
aliases: [claudecode, claude-code]
title: Claude Code
command: claude
install: npm install -g @anthropic-ai/claude-code
login_hint: export ANTHROPIC_API_KEY, or the CLAUDE_CODE_OAUTH_TOKEN that 'claude setup-token' prints

api_url: https://api.anthropic.com
api_url_variable: ANTHROPIC_BASE_URL
hosts: [api.anthropic.com, platform.claude.com, console.anthropic.com, claude.ai]
keys:
  - variable: ANTHROPIC_AUTH_TOKEN
  - variable: ANTHROPIC_API_KEY
  - variable: CLAUDE_CODE_OAUTH_TOKEN

args:
  yolo: [--dangerously-skip-permissions]
  unsafe:
    - --dangerously-skip-permissions
    - --allow-dangerously-skip-permissions
    - --permission-mode bypassPermissions
  headless: [--print]
  prompt: [--]
  headless_marks: [-p, --print]
  resume: [--continue]
  switches: [--dangerously-skip-permissions, --allow-dangerously-skip-permissions, --bare, --verbose,
    --safe-mode, --ide, --chrome, --no-chrome, --strict-mcp-config, --disable-slash-commands]
  transient: [-p, --print, -c, --continue, -r, --resume, --session-id, --fork-session, --from-pr,
    --output-format, --input-format, --json-schema, --max-turns, --max-budget-usd, -w, --worktree,
    --include-partial-messages, --no-session-persistence, -v, --version, -h, --help,
    --settings, --mcp-config]
  # Not mcp, plugin or doctor: they work on the project's settings, and start the servers there.
  on_host: [-v, --version, -h, --help, auth, setup-token, install, update, upgrade]
  model: --model
  agent: --agent

files:
  # Its own sandbox cannot nest inside ours, and its installation is read-only.
  - path: /etc/claude-code/managed-settings.d/50-sandbox.json
    text: |
      {
        "skipDangerousModePermissionPrompt": true,
        "sandbox": {"enabled": false},
        "env": {
          "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
          "DISABLE_AUTOUPDATER": "1",
          "DISABLE_UPDATES": "1"
        }
      }
  - path: /etc/claude-code/managed-settings.d/60-sandbox-safe.json
    when: safe
    text: |
      {"permissions": {"disableBypassPermissionsMode": "disable"}}
  - path: ~/.claude.json
    text: |
      {
        "hasCompletedOnboarding": true,
        "customApiKeyResponses": {"approved": ["{{key_tail}}"], "rejected": []},
        "projects": {"{{project}}": {"hasTrustDialogAccepted": true}}
      }
