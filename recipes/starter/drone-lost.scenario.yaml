# What the simulated world does. Here the surveying drone dies in flight, and the other takes over.
actions:
  Survey: { takes: 1min }
  DriveToSite: { takes: 2min }
  TakeSample: { takes: 20s }
radio: { delay: 20ms, loss: 0.05 }
faults:
  - { at: 25s, kill: drone1 }
