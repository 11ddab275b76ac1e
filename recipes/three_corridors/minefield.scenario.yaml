# The commander approves the plan. Bravo finds mines, Alpha breaks a track, and both leaders agree to move the sweepers.
operator:
  - { at: 30s, do: start }
actions:
  Advance: { takes: 20min, raises: [{ event: Halfway, after: 10min }] }
  Consent: { takes: 40s, by: { AlphaLeader: { takes: 3min } } }
  ChangePlatoons: { takes: 4min }
  SweepMines: { takes: 6min }
events:
  - { at: 12min, event: MinesInTexas, by: Bravo }
facts:
  - { at: 14min, fact: TrackBroken, is: true, by: Alpha }
radio: { delay: 50ms }
