# Only the speaker is a real person. The rest are simulated, and a scenario says how late the speaker is.
team: delayed_meeting
members:
  speaker: { person: {} }
vehicles:
  calendar: { kind: station, driver: simulated }
  chair: { kind: station, driver: simulated }
  scribe: { kind: station, driver: simulated }
actions:
  Locate: [{ wait: 1s }]
  Postpone: [{ wait: 1s }]
  CallOff: [{ wait: 1s }]
  Gather: [{ wait: 1s }]
