version: 1
name: strict
description: Only the model's provider; the agent works on a copy, and keeps its own prompts.
network:
  mode: deny
approvals:
  mode: manual
egress:
  ports: [443]
  large_upload_mb: 5
requests:
  foreign_tokens: false
workspace:
  mode: copy
  max_upload_mb: 200
harness:
  yolo: false
