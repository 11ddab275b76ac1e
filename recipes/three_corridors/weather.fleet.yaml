# A stand-in for a weather service, which always forecasts rain. A real one would be `get: URL`.
simulated: true
members:
  weather:
    arms: false
    actions:
      Forecast: { command: [echo, '{ "sky": "rainy" }'] }
