goal: ClearForLaunch
recipes: [launch_status.recipe]

agents:
  Director: { can: [CallForStatus, GiveGo] }
  Propulsion: { can: [PassTheCall, Answer] }
  Engines: { can: [TakeReadings, CheckEngines, Report] }
  Tanks: { can: [TakeReadings, CheckTanks, Report] }
  Ground: { can: [], observes: [TelemetryGood, RangeClear] }

groups:
  BackRoom: [Engines, Tanks]
sharing:
  Report: one-at-a-time

facts:
  TelemetryGood: { initially: true }
  # Boats come and go all morning, and only the last word matters. It is not worth a message until somebody asks.
  RangeClear: { initially: true, stakes: 0.5 }
