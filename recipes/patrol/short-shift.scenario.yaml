# The gatehouse calls the patrol off after an hour.
facts:
  - { at: 1h, fact: StandDown, is: true }
