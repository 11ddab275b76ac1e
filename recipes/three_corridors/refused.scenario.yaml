# The commander swaps two corridors before approving. Alpha's leader keeps the sweepers, so Texas stays shut.
operator:
  - { at: 20s, assign: { Ohio: Charlie } }
  - { at: 30s, do: start }
actions:
  Advance: { takes: 20min, raises: [{ event: Halfway, after: 10min }] }
  Consent: { takes: 40s, by: { AlphaLeader: { result: failure } } }
events:
  - { at: 12min, event: MinesInTexas, by: Bravo }
radio: { delay: 50ms }
