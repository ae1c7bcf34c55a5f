version: 1
name: readonly
description: Like balanced, for installing and fetching; nothing can be published or pushed.
extends: balanced
requests:
  foreign_tokens: false
  read_only: ["*"]
  # Reads that are sent as POST.
  allow:
    - POST * /**/git-upload-pack
    - POST * /**/info/lfs/objects/batch
    - POST * /**/-/npm/v1/security/advisories/bulk
    - POST * /**/-/npm/v1/security/audits
    - POST * /**/-/npm/v1/security/audits/quick
  # In these APIs the end of a path can be the name of a file to write.
  block:
    - POST * /api/v[0-9]/**/git-upload-pack
    - POST * /api/v[0-9]/**/info/lfs/objects/batch
    - POST * /api/v[0-9]/**/repository/**/-/npm/v1/security/**
    - POST * /api/v[0-9]/repos/**/-/npm/v1/security/**
