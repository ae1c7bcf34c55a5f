version: 1
name: claude
aliases: [claudecode, claude-code]
title: Claude Code
command: claude
install: npm install -g @anthropic-ai/claude-code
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
