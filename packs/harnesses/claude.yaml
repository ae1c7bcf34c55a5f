version: 1
name: claude
aliases: [claudecode, claude-code]
title: Claude Code
command: claude
install: npm install -g @anthropic-ai/claude-code
verified: 2.1.358
install_pinned: npm install -g @anthropic-ai/claude-code@{{version}}
login_hint: run 'sandbox login claude', or export ANTHROPIC_API_KEY

api_url: https://api.anthropic.com
api_url_variable: ANTHROPIC_BASE_URL
hosts: [api.anthropic.com, platform.claude.com, console.anthropic.com, claude.ai]
keys:
  - llm: anthropic
    variable: ANTHROPIC_AUTH_TOKEN
  - llm: anthropic
    variable: ANTHROPIC_API_KEY
  - llm: claude-oauth
    variable: CLAUDE_CODE_OAUTH_TOKEN
  - llm: bedrock
    variable: AWS_BEARER_TOKEN_BEDROCK
    chosen_by: CLAUDE_CODE_USE_BEDROCK
    api_url: https://bedrock-runtime.{{region}}.amazonaws.com
    second_url: https://bedrock.{{region}}.amazonaws.com # lists the models
    region: {setting: true, from: [AWS_REGION, AWS_DEFAULT_REGION], otherwise: us-east-1}
    env: [CLAUDE_CODE_USE_BEDROCK=1, "AWS_REGION={{region}}"]
  - llm: vertex
    variable: SANDBOX_VERTEX_TOKEN
    chosen_by: CLAUDE_CODE_USE_VERTEX
    from: [GOOGLE_APPLICATION_CREDENTIALS]
    file: ~/.config/gcloud/application_default_credentials.json
    issuer:
      token_url: https://oauth2.googleapis.com/token
      scope: https://www.googleapis.com/auth/cloud-platform
    remedy: gcloud auth application-default login
    api_url: https://{{region}}-aiplatform.googleapis.com
    global_api_url: https://aiplatform.googleapis.com
    region: {from: [CLOUD_ML_REGION], otherwise: global}
    pass: [ANTHROPIC_VERTEX_PROJECT_ID]
    env:
      - CLAUDE_CODE_USE_VERTEX=1
      - CLAUDE_CODE_SKIP_VERTEX_AUTH=1
      - CLOUD_ML_REGION={{region}}
      - "ANTHROPIC_CUSTOM_HEADERS=Authorization: Bearer {{SANDBOX_VERTEX_TOKEN}}"
login:
  llm: claude-oauth
  title: Claude subscription
  args: [auth, login]
  pages: [claude.com, claude.ai, platform.claude.com]
  files: [.claude/.credentials.json]
  api_url: https://api.anthropic.com
  issuer:
    token_url: https://platform.claude.com/v1/oauth/token
    takes_json: true
    forbidden: [create_api_key, revoke]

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
    --safe-mode, --ide, --chrome, --no-chrome, --strict-mcp-config, --disable-slash-commands,
    --restricted, --brief, --ax-screen-reader, --allow-account-switch,
    --exclude-dynamic-system-prompt-sections]
  transient: [-p, --print, -c, --continue, -r, --resume, --session-id, --fork-session, --from-pr,
    --output-format, --input-format, --json-schema, --max-turns, --max-budget-usd, -w, --worktree,
    --include-partial-messages, --no-session-persistence, -v, --version, -h, --help,
    --settings, --mcp-config, --bg, --background, --cloud, --teleport, --desktop, --tmux,
    --include-hook-events, --replay-user-messages, --forward-subagent-text]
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
          "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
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

check:
  env: ["ANTHROPIC_BASE_URL={{url}}", ANTHROPIC_API_KEY=made-up]

hooks:
  tier: managed
  timeout_seconds: 600
  reports_prompts: true
  # What a sub-agent or a background command reports comes as a prompt, and is a tool's output.
  event: |
    .payload
    | (.tool_name // "") as $tool
    | (.tool_input | objects // {}) as $input
    | {session: .session_id, cwd, tool: .tool_name, call_id: .tool_use_id, prompt,
       output: [.tool_response, .error]}
    + if $tool | startswith("mcp__") then ($tool[5:] | mcp("__")) + {$input}
      elif .prompt // "" | startswith("<task-notification>") then
        {kind: "failed", prompt: null, output: .prompt}
      elif $input.command | type == "string" then {class: "shell", command: $input.command}
      elif $tool == "WebFetch" then {class: "fetch", url: $input.url, input: $input.prompt}
      else
        {class: ({Read: "read", Glob: "read", Grep: "read", Write: "write", Edit: "write",
                  MultiEdit: "write", NotebookEdit: "write"}[$tool] // "other"),
         paths: [$input | .file_path, .notebook_path, .path | strings],
         input: ($input | del(.file_path, .notebook_path, .path, .old_string))}
      end
  reply: |
    (if .variant == "skill" then "PreSkillShellCommand"
    else {call: "PreToolUse", result: "PostToolUse", failed: "PostToolUseFailure",
          prompt: "UserPromptSubmit"}[.kind] end) as $hookEventName
    | if .deny and .kind == "call" then
        {out: {hookSpecificOutput:
          {$hookEventName, permissionDecision: "deny", permissionDecisionReason: .reason}}}
      elif .deny then {out: {decision: "block", reason}}
      elif .context then {out: {hookSpecificOutput: {$hookEventName, additionalContext: .context}}}
      else {} end
  failure: {err: "{{reason}}", status: 2}
  host_files: [/etc/claude-code/managed-settings.json, /etc/claude-code/managed-settings.d,
    /etc/claude-code/CLAUDE.md]
  files:
    # A file of its own, because one bad field voids a whole file. With "args" no shell is run,
    # which a user's CLAUDE_CODE_SHELL_PREFIX could replace.
    - path: /etc/claude-code/managed-settings.d/zz-sandbox-hooks.json
      text: |
        {
          "allowManagedHooksOnly": true,
          "disableAllHooks": false,
          "env": {"CLAUDE_CODE_SHELL_PREFIX": "", "CLAUDE_CODE_SIMPLE": "0"},
          "hooks": {
            "SessionStart": [{"hooks": [{"type": "command", "command": "{{hook}}",
              "args": ["start"], "timeout": {{timeout_seconds}}}]}],
            "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "{{hook}}",
              "args": ["prompt"], "timeout": {{timeout_seconds}}, "onFailure": "block"}]}],
            "PreToolUse": [{"hooks": [{"type": "command", "command": "{{hook}}",
              "args": ["call"], "timeout": {{timeout_seconds}}, "onFailure": "block",
              "statusMessage": "sandbox checks this; if it waits, see: sandbox approvals"}]}],
            "PostToolUse": [{"hooks": [{"type": "command", "command": "{{hook}}",
              "args": ["result"], "timeout": {{timeout_seconds}}}]}],
            "PostToolUseFailure": [{"hooks": [{"type": "command", "command": "{{hook}}",
              "args": ["failed"], "timeout": {{timeout_seconds}}}]}],
            "Stop": [{"hooks": [{"type": "command", "command": "{{hook}}",
              "args": ["stop"], "timeout": {{timeout_seconds}}}]}]
          }
        }
    # A skill's text can hold commands, which are no tool calls. Older releases lack this event.
    - path: /etc/claude-code/managed-settings.d/zz-sandbox-skills.json
      text: |
        {"hooks": {"PreSkillShellCommand": [{"hooks": [{"type": "command", "command": "{{hook}}",
          "args": ["call", "skill"], "timeout": {{timeout_seconds}}, "onFailure": "block"}]}]}}

bring:
  moved:
    - {path: ~/.claude, variable: CLAUDE_CONFIG_DIR}
    - {path: ~/.claude.json, variable: CLAUDE_CONFIG_DIR, name: .claude.json}
  copy: [~/.claude/*.md, ~/.claude/rules, ~/.claude/skills/*, ~/.claude/commands, ~/.claude/agents,
    ~/.claude/hooks, ~/.claude/output-styles, ~/.claude/keybindings.json]
  settings:
    - path: ~/.claude/settings.json
      except: [hooks, statusLine, fileSuggestion, disableAllHooks, sandbox, extraKnownMarketplaces]
      drop:
        - members: [apiKeyHelper, awsAuthRefresh, awsCredentialExport, otelHeadersHelper, forceLogin*,
            env.ANTHROPIC_*_KEY, env.ANTHROPIC_*_TOKEN, env.ANTHROPIC_*_URL, env.ANTHROPIC_CUSTOM_HEADERS,
            env.CLAUDE_CODE_USE_*, env.AWS_*]
          why: the sandbox sees to the model's provider and its key
          fix: export the variable, or see sandbox-credentials(7)
        - members: [env.*_PROXY, env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_*]
          why: the sandbox has a proxy and an authority of its own
          fix: export it on the host; see sandbox-network(7)
        - members: [enabledPlugins]
          why: plug-ins are installed for each home
          fix: install them inside, with /plugin
    # With only managed hooks allowed, these run from nowhere else.
    - path: ~/.claude/settings.json
      only: [hooks, statusLine, fileSuggestion]
      into: /etc/claude-code/managed-settings.d/70-user.json
      unless:
        - {path: ~/.claude/settings.json, member: disableAllHooks}
        - {path: /etc/claude-code/managed-settings.json, member: allowManagedHooksOnly}
        - {path: /etc/claude-code/managed-settings.d/*.json, member: allowManagedHooksOnly}
    - path: ~/.claude.json
      only: [theme, editorMode]
  mcp:
    servers:
      - {path: ~/.claude.json, member: mcpServers}
      - {path: ~/.claude.json, member: "projects.{{project}}.mcpServers"}
    managed: {path: /etc/claude-code/managed-mcp.json, member: mcpServers}
    project: [{path: .mcp.json, member: mcpServers}]
    lock: {path: /etc/claude-code/managed-mcp.json, member: mcpServers}
