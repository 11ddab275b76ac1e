# Ann is late and has left her phone behind, so after two minutes the others gather and wait for her.
actions:
  Locate: { gives: { late: 15min } }
  IfLate: { takes: 1h }
