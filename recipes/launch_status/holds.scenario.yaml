# Telemetry drops out before the checks, and a boat is in the range when the director wants to give the go.
actions:
  CallForStatus: { takes: 3s }
  PassTheCall: { takes: 3s }
  TakeReadings: { takes: 5s }
  CheckEngines: { takes: 20s }
  CheckTanks: { takes: 15s }
  Report: { takes: 5s }
  Answer: { takes: 3s }
radio: { delay: 20ms }
facts:
  - { at: 8s, fact: TelemetryGood, is: false }
  - { at: 30s, fact: TelemetryGood, is: true }
  - { at: 10s, fact: RangeClear, is: false }
  - { at: 25s, fact: RangeClear, is: true }
  - { at: 50s, fact: RangeClear, is: false }
  - { at: 90s, fact: RangeClear, is: true }
