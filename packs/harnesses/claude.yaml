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
  - variable: ANTHROPIC_API_KEY
  - variable: ANTHROPIC_AUTH_TOKEN
  - variable: CLAUDE_CODE_OAUTH_TOKEN
args:
  yolo: [--dangerously-skip-permissions]
  headless: [-p]
  headless_marks: [-p, --print]
