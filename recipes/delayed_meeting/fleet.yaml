# Only Ann is a real person. The calendar and her colleagues are simulated, and a scenario says how late she is.
team: delayed_meeting
members:
  ann: { person: {} }
vehicles:
  calendar: { kind: station, driver: simulated }
  bob: { kind: station, driver: simulated }
  cho: { kind: station, driver: simulated }
actions:
  Locate: [{ wait: 1s }]
  Postpone: [{ wait: 1s }]
  CallOff: [{ wait: 1s }]
  Gather: [{ wait: 1s }]
