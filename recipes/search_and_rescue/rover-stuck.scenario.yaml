# Badger breaks down on its way, so Otter goes to both people.
faults:
  - { at: 15s, unable: Badger }
