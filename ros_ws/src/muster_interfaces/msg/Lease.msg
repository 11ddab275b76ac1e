# Leave for a vehicle to work. Its times are on the clock in VehicleState, so a late lease is no longer for being late.

# The life in VehicleState. A lease for any other is ignored.
uint32 life
# Of two leases, the one issued later holds.
float64 issued_ms
float64 until_ms
