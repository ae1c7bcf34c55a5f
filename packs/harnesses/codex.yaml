version: 1
name: codex
title: Codex
command: codex
install: npm install -g @openai/codex
login_hint: run 'sandbox login codex', or export OPENAI_API_KEY

api_url: https://api.openai.com/v1
api_url_variable: OPENAI_BASE_URL
hosts: [api.openai.com, auth.openai.com, chatgpt.com]
keys:
  - llm: openai
    variable: OPENAI_API_KEY
    from: [CODEX_API_KEY]
    file: ~/.codex/auth.json
    member: OPENAI_API_KEY
  - llm: bedrock
    variable: AWS_BEARER_TOKEN_BEDROCK
    api_url: https://bedrock-mantle.{{region}}.api.aws
    region: {setting: true, from: [AWS_REGION, AWS_DEFAULT_REGION], otherwise: us-east-1}
    env: ["AWS_REGION={{region}}"]
login:
  llm: chatgpt
  title: ChatGPT subscription
  args: [login]
  pages: [auth.openai.com]
  files: [.codex/auth.json]
  api_url: https://chatgpt.com
  issuer:
    token_url: https://auth.openai.com/oauth/token
    takes_json: true
    forbidden: [revoke]

args:
  yolo: [--dangerously-bypass-approvals-and-sandbox]
  unsafe:
    - --dangerously-bypass-approvals-and-sandbox
    - --yolo
    - --approve-for-me
    - -a never
    - --ask-for-approval never
    - -s danger-full-access
    - --sandbox danger-full-access
  headless: [exec, --skip-git-repo-check]
  prompt: [--]
  headless_marks: [exec, e, review]
  resume: [resume, --last]
  switches: [--dangerously-bypass-approvals-and-sandbox, --yolo, --approve-for-me, --oss, --search,
    --no-alt-screen, --no-daemon, --strict-config, --dangerously-bypass-hook-trust, --cloud, --worktree,
    --json, --ephemeral, --skip-git-repo-check, --trust, --ignore-user-config, --ignore-rules]
  # With those that only exec or only the terminal UI takes, since the next session may be the other.
  transient: [-i, --image, --worktree, -V, --version, -h, --help, --json, --ephemeral, --color, -o,
    --output-last-message, --output-schema, --skip-git-repo-check, --trust, --ignore-user-config,
    --ignore-rules, --search, --no-alt-screen, --no-daemon, -a, --ask-for-approval]
  # Not doctor or plugin, which work on the project, nor those on sessions, which are inside.
  on_host: [-V, --version, -h, --help, help, login, logout, mcp, features, completion, update]
  model: --model
  provider: --local-provider
  agent: --profile

files:
  # Without the daemon settings, the terminal UI copies its whole installation into the home.
  - path: /etc/codex/config.toml
    text: |
      check_for_update_on_startup = false
      [analytics]
      enabled = false
      [features]
      plugins = false
      apps = false
      daemon_auto_start = false
      daemon_updates = false
      [projects."{{project}}"]
      trust_level = "trusted"
  # Only a provider of one's own takes its key from a variable in both the terminal UI and exec.
  - path: /etc/codex/managed_config.toml
    when: keyed
    llm: openai
    text: |
      model_provider = "sandbox"
      [model_providers.sandbox]
      name = "OpenAI, through the sandbox"
      base_url = "{{api_url}}"
      env_key = "{{key_variable}}"
      wire_api = "responses"
  - path: /etc/codex/managed_config.toml
    llm: bedrock
    text: |
      model_provider = "amazon-bedrock"
  - path: /etc/codex/requirements.toml
    when: safe
    text: |
      allowed_approval_policies = ["on-request"]
