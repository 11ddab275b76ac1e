# The speaker is late and has left their phone behind, so after two minutes the others gather and wait.
actions:
  Locate: { gives: { late: 15min } }
  IfLate: { takes: 1h }
