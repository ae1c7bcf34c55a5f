version: 1
name: balanced
description: Package registries, forges, toolchains and documentation; the agent works unasked.
network:
  mode: allowlist
approvals:
  # Tools report to these in the background, and do their work without them.
  mute: [
    "*.sentry.io", "*.datadoghq.com", "*.honeycomb.io", "*.applicationinsights.azure.com",
    "*.statsig.com", "*.statsigapi.net", "*.growthbook.io", "*.segment.io", "*.posthog.com",
    "*.amplitude.com", "*.mixpanel.com", "*.google-analytics.com", "*.scarf.sh",
    statsig.anthropic.com, ab.chatgpt.com, play.googleapis.com, telemetry.nextjs.org,
    dc.services.visualstudio.com, checkpoint-api.hashicorp.com,
  ]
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
