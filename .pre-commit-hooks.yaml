- id: ctxprune-state
  name: .agent/state.json is up to date
  entry: ctxprune state check
  language: python
  pass_filenames: false
  always_run: true
