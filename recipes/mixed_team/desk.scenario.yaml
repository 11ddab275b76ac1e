# What the programs and the pilot say in a rehearsal, where none of them is called.
actions:
  ReadWind: { gives: { wind: 3.4m/s } }
  PlanRoutes: { takes: 2s, gives: { routes: [[[-4, 3], [-4, 5], [-2, 5]], [[2, 3], [4, 5], [4, 3]]] } }
  FitBatteries: { takes: 90s, gives: { lowestCharge: 95% } }
  MayLaunch: { takes: 10s }
facts:
  - { at: 0s, fact: Gusty, is: false }
