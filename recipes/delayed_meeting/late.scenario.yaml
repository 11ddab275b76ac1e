# The speaker will be a quarter of an hour late. Where they are simulated, they take 40 s to ask for a delay.
actions:
  Locate: { gives: { late: 15min } }
  IfLate: { takes: 40s, gives: { choice: delay } }
