# Merlin falls before it has seen anybody, so Kite searches both strips.
faults:
  - { at: 3s, kill: Merlin }
