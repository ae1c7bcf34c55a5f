version: 1
name: balanced
description: Package registries, forges, toolchains and documentation; the agent works unasked.
network:
  mode: allowlist
egress:
  lists: [registries, forges, toolchains, docs]
  large_upload_mb: 10
workspace:
  mode: mount
harness:
  yolo: true
mcp:
  import: true
  host_ports: true
