# Settings for all your sandboxes. To use an example, take the "#" off its lines.
# 'man sandbox-config' has every key, and 'sandbox policy show' prints what holds.
version: 1

# The pack to start from: strict, balanced (the default) or open.
#pack: balanced

# Hosts to allow besides the pack's, and hosts to refuse whatever allows them.
#egress:
#  allow: [api.example.com, "*.docs.example.com"]
#  block: [uploads.example.com]

# Variables that hold a placeholder inside. The real value goes only to these hosts.
#credentials:
#  GH_TOKEN: [api.github.com, github.com]

# More of the project's files to hide, and what becomes of a run's changes: ask, keep or undo.
#workspace:
#  masks: ["*.sqlite"]
#  on_exit: ask

# Paths outside the project to show, read-only.
#filesystem:
#  allow_read: [~/datasets]

# Keep the agent's own permission prompts.
#harness:
#  yolo: false

# Agents that the shell wrappers run outside a sandbox.
#wrappers:
#  exempt: [codex]
