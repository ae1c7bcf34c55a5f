# Where source code is hosted.
# Here "*.name" covers the name itself too.
version: 1
groups:
  - name: github
    hosts:
      - github.com
      - api.github.com
      - codeload.github.com
      - "*.githubusercontent.com"
      - ghcr.io
  - name: others
    hosts:
      - gitlab.com
      - bitbucket.org
      - api.bitbucket.org
      - codeberg.org
      - git.sr.ht
      - go.googlesource.com
