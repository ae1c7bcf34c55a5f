version: 1
name: open
description: Every public host but known drops for stolen data; the agent works unasked.
network:
  mode: open
approvals:
  mode: auto
workspace:
  mode: mount
harness:
  yolo: true
mcp:
  import: true
  host_ports: true
hooks:
  on_tamper: alert
  on_silence: alert
