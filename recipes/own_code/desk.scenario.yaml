# At the desk no function is called and no door shuts, so this stands in for both.
actions:
  Measure: { takes: 2s, gives: { dryness: 0.8 }, raises: [{ event: DoorShut, after: 1s }] }
