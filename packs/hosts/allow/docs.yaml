# Reference documentation.
# Here "*.name" covers the name itself too.
version: 1
groups:
  - name: web
    hosts:
      - developer.mozilla.org
      - www.typescriptlang.org
      - react.dev
      - docs.deno.com
  - name: python
    hosts:
      - docs.python.org
      - peps.python.org
      - packaging.python.org
  - name: rust
    hosts:
      - docs.rs
      - doc.rust-lang.org
  - name: go
    hosts:
      - go.dev
      - pkg.go.dev
  - name: jvm
    hosts:
      - docs.oracle.com
      - kotlinlang.org
      - docs.spring.io
      - javadoc.io
  - name: c
    hosts:
      - en.cppreference.com
      - man7.org
      - docs.kernel.org
  - name: others
    hosts:
      - docs.ruby-lang.org
      - www.php.net
      - hexdocs.pm
      - dart.dev
      - learn.microsoft.com
      - docs.github.com
      - docs.gitlab.com
      - git-scm.com
      - www.postgresql.org
      - www.sqlite.org
      - www.rfc-editor.org
      - stackoverflow.com
