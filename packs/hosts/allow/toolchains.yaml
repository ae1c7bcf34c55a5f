# Where compilers, runtimes and their installers are downloaded.
# Here "*.name" covers the name itself too.
version: 1
groups:
  - name: javascript
    hosts:
      - "*.nodejs.org"
      - "*.deno.land"
      - bun.sh
      - get.pnpm.io
  - name: python
    hosts:
      - www.python.org
      - bootstrap.pypa.io
      - "*.astral.sh"
  - name: rust
    hosts:
      - "*.rust-lang.org"
      - "*.rustup.rs"
  - name: go
    hosts:
      - go.dev
      - dl.google.com
  - name: jvm
    hosts:
      - api.adoptium.net
      - api.foojay.io
      - "*.sdkman.io"
  - name: dotnet
    hosts:
      - dot.net
      - builds.dotnet.microsoft.com
  - name: others
    hosts:
      - cache.ruby-lang.org
      - getcomposer.org
      - ziglang.org
      - download.swift.org
      - releases.hashicorp.com
      - cdn.playwright.dev
