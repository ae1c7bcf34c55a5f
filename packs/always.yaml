# What holds under every pack. Layers can add to these lists, and cannot take from them.
version: 1
workspace:
  masks: [
    # Variables
    .env, .env.*, "*.env", .dev.vars, .dev.vars.*, .envrc.local, .envrc.private,
    # Private keys and key stores
    "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab",
    id_rsa*, id_dsa*, id_ecdsa*, id_ed25519*, "*.agekey",
    # Logins of tools
    .netrc, _netrc, .git-credentials, .npmrc, .pypirc, auth.json, .dockercfg, .pgpass, .my.cnf,
    .mylogin.cnf, .htpasswd, .s3cfg, .boto, .vault-token, .sentryclirc, .terraformrc, rclone.conf,
    # Clouds and clusters
    credentials.json, credentials.yaml, credentials.yml, credentials.toml, credentials.tfrc.json,
    "*_credentials.json", client_secret*.json, "*service-account*.json", "*serviceaccount*.json",
    kubeconfig, "*.kubeconfig", "*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.*", "*.ovpn",
    # Stores of secrets
    .secrets, secrets.json, secrets.yaml, secrets.yml, secrets.toml, "*.kdbx",
    # Whole folders
    .ssh, .gnupg, .password-store, .aws, .azure, .kube, "**/.docker/config.json",
    "**/.config/gcloud", "**/.config/gh", "**/.gem/credentials", "**/.cargo/credentials",
    # Copies that tools put in their own folders, where a mask counts only if it names one
    "**/.next/**/.env", "**/.next/**/.env.*", "**/.terraform/*.tfstate", "**/target/classes/**/.env",
    "**/target/classes/**/*.key", "**/target/classes/**/*.pem", "**/target/classes/**/*.p12",
    "**/target/classes/**/*.jks",
  ]
  unmask: [
    .env.example, .env.*.example, .env.sample, .env.template, .env.dist, .env.defaults, .env.schema,
    example.env, sample.env, id_*.pub,
  ]
  review: [
    # Our own policy
    .sandbox.yaml, .sandbox/**, pack.yaml,
    # What agents on the host read or run
    .claude/**, .codex/**, .cursor/**, .gemini/**, .opencode/**, .mcp.json, opencode.json,
    .cursorrules, AGENTS.md, CLAUDE.md, CLAUDE.local.md, GEMINI.md, .github/copilot-instructions.md,
  ]
