- id: acc-check
  name: acc check
  description: Check the team memory graph in .agents/memory/, and that no local notes are committed.
  entry: acc-hooks check --store graph --store local
  language: python
  pass_filenames: false
  # Moving any file can leave a scope that matches nothing.
  always_run: true
