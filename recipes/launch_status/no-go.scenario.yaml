# The tanks are not ready, so nobody gives the go.
actions:
  CheckTanks: { takes: 15s, result: failure }
