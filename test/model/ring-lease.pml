/*
 * Fencing by the ring lease: rules G1 to G3 of docs/protocol.md.
 *
 * A robot has two neighbours, which report to one leader. A message that has been sent can be received at any later
 * time, or never, and the robot sends a heartbeat at every tick.
 */
#ifndef TICKS
#define TICKS 4
#endif
#define LEASE 2
#define REPORTS 3

mtype = { GRANTING, SILENT, BACK };

byte clock;
/* The end of the longest lease that either neighbour has sent. */
byte ends;

/* Of each neighbour. Its reports alternate, so one with an odd serial says that the robot is silent. */
mtype standing[2] = GRANTING;
byte owed[2], serial[2];
/* Whether it has been told that the robot was given up. */
bool told[2];

/* Of the leader: the latest report that it has from each, and the latest that it has noted before giving anybody up. */
byte heard[2], noted[2];
bool givenUp;

#define SAYS_SILENT(n) (heard[n] % 2 == 1)
#ifdef ONE_REPORT
#define AGREED (SAYS_SILENT(0) || SAYS_SILENT(1))
#else
#define AGREED (SAYS_SILENT(0) && SAYS_SILENT(1))
#endif
#ifdef UNNOTED
#define NOTED(n) true
#else
#define NOTED(n) (noted[n] == serial[n])
#endif
#ifdef REORDERED_REPORT
#define NEWER(n, report) (report != heard[n])
#else
#define NEWER(n, report) (report > heard[n])
#endif

/* G1. The heartbeat that grants most is one that took no time. */
inline hear(n) {
  owed[n] = clock + LEASE;
  if
  :: standing[n] == GRANTING -> ends = clock + LEASE
  :: standing[n] == SILENT -> standing[n] = BACK; serial[n]++
  :: else
  fi
}

#define REPORT(n, report) d_step { report <= serial[n] && NEWER(n, report) -> heard[n] = report }

active [2] proctype neighbour() {
end:
  do
  :: d_step { !told[_pid] && serial[_pid] < REPORTS -> hear(_pid) }
  :: d_step { /* G2 */
       standing[_pid] != SILENT && clock >= owed[_pid] && serial[_pid] < REPORTS -> standing[_pid] = SILENT; serial[_pid]++
     }
  /* G3. A note that was sent after the robot was given up counts only once the neighbour has been told of that. */
  :: d_step { standing[_pid] == BACK && NOTED(_pid) -> standing[_pid] = GRANTING }
  :: d_step { givenUp -> told[_pid] = true }
  :: REPORT(_pid, 1) :: REPORT(_pid, 2) :: REPORT(_pid, 3)
  :: d_step { !givenUp && heard[_pid] > noted[_pid] -> noted[_pid] = heard[_pid] }
  od
}

active proctype team() {
  do
  :: d_step { clock < TICKS -> clock++ }
  :: d_step { AGREED -> givenUp = true } /* G2 */
  :: assert(!givenUp || clock >= ends) /* A robot that has been given up holds no lease. */
  od
}
