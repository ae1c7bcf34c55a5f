# Where package managers find and download packages.
# Here "*.name" covers the name itself too.
version: 1
groups:
  - name: javascript
    hosts:
      - "*.npmjs.org"
      - "*.npmjs.com"
      - "*.yarnpkg.com"
      - "*.jsr.io"
  - name: python
    hosts:
      - "*.pypi.org"
      - "*.pythonhosted.org"
      - download.pytorch.org
  - name: conda
    hosts:
      - "*.anaconda.org"
      - "*.anaconda.com"
      - "*.prefix.dev"
  - name: go
    hosts:
      - "*.golang.org"
      - gopkg.in
      - go.uber.org
  - name: rust
    hosts:
      - "*.crates.io"
  - name: ruby
    hosts:
      - "*.rubygems.org"
  - name: jvm
    hosts:
      - "*.maven.org"
      - "*.maven.apache.org"
      - "*.gradle.org"
      - maven.google.com
      - "*.clojars.org"
      - repo.scala-sbt.org
  - name: dotnet
    hosts:
      - "*.nuget.org"
  - name: php
    hosts:
      - "*.packagist.org"
  - name: beam
    hosts:
      - "*.hex.pm"
  - name: dart
    hosts:
      - "*.pub.dev"
  - name: haskell
    hosts:
      - "*.haskell.org"
      - "*.stackage.org"
  - name: perl
    hosts:
      - "*.cpan.org"
      - "*.metacpan.org"
  - name: r
    hosts:
      - "*.r-project.org"
  - name: julia
    hosts:
      - "*.pkg.julialang.org"
      - storage.julialang.net
  - name: ocaml
    hosts:
      - opam.ocaml.org
  - name: lua
    hosts:
      - "*.luarocks.org"
  - name: c
    hosts:
      - "*.conan.io"
  - name: terraform
    hosts:
      - registry.terraform.io
      - registry.opentofu.org
