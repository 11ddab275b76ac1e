/*
 * Fencing by the team lease, across a change of leader: rules T1 to T3 of docs/protocol.md.
 *
 * Of three voters, 0 leads term 1, and 1 may be elected for term 2. Another robot holds a lease. A message that has
 * been sent can be received at any later time, or never. Time is in ticks of one clock, since the code allows for drift
 * by a margin on each span.
 */
#ifndef TICKS
#define TICKS 3
#endif
#define LEASE 2
#define ROUNDS 2

byte clock;
byte term[3] = 1;
/* Whether each voter stores the entry that gives the holder up, and whether that has been committed. */
bool stored[3], fenced;

/* Of each term's leader. `backed` is one more than the time, so that 0 is never. */
byte round[3], called[3], backed[3];
/* Whether the holder has answered its roll call, and whether its ledger has that entry. */
bool answered[3], wrote[3];

/* Messages sent: an acknowledgement of that entry to each leader, and the vote of 2 or 0. */
bool acked[3], voted;
/* And for each roll call, whether there is a welcome, and the end of the longest lease in its beacons. */
#define CALL(t) ((t - 1) * ROUNDS + round[t])
bool welcome[2 * ROUNDS + 1];
byte advertised[2 * ROUNDS + 1];

#define LEADS(t) (round[t] > 0 && term[t - 1] == t)
#define FOLLOWS(v, t) (round[t] > 0 && v != t - 1 && term[v] <= t)

#ifdef SHORT_ROLL_CALL
#define WAIT (LEASE - 1)
#else
#define WAIT LEASE
#endif
#ifdef UNBACKED_LEASE
#define FROM(t) (clock + 1)
#else
#define FROM(t) backed[t]
#endif
#ifdef ANY_ROLL_CALL
#define RENEWS(call) (welcome[1] || welcome[2] || welcome[3] || welcome[4])
#else
#define RENEWS(call) welcome[call]
#endif

/* A voter that follows a leader echoes its clock and stores its entry. With the leader, one voter is a quorum.
   The echo that backs the longest lease is one that took no time. */
#define VOTER(v, t) \
  d_step { FOLLOWS(v, t) -> term[v] = t; backed[t] = clock + 1 } :: \
  d_step { FOLLOWS(v, t) && wrote[t] -> term[v] = t; stored[v] = true; acked[t] = true }

/* T1: a beacon. T2: a welcome. T3: a roll call, and its end. */
#define LEADER(t) \
  d_step { LEADS(t) && FROM(t) > 0 -> advertised[CALL(t)] = FROM(t) - 1 + LEASE } :: \
  d_step { LEADS(t) && !wrote[t] -> answered[t] = true; welcome[CALL(t)] = true } :: \
  d_step { LEADS(t) && round[t] < ROUNDS -> round[t]++; called[t] = clock; answered[t] = false } :: \
  d_step { LEADS(t) && !answered[t] && clock >= called[t] + WAIT -> wrote[t] = true; stored[t - 1] = true } :: \
  d_step { LEADS(t) && acked[t] -> fenced = true }

/* T2. Whether the holder can have a lease now, on any welcome and beacon that have been sent. */
#define LEASED(call) (RENEWS(call) && clock < advertised[call])

active proctype team() {
  round[1] = 1;
  do
  :: d_step { clock < TICKS -> clock++ }
  :: VOTER(1, 1) :: VOTER(2, 1) :: VOTER(0, 2) :: VOTER(2, 2)
  :: LEADER(1) :: LEADER(2)
  :: d_step { term[2] == 1 && (stored[1] || !stored[2]) -> term[2] = 2; voted = true }
  :: d_step { term[0] == 1 && (stored[1] || !stored[0]) -> term[0] = 2; voted = true }
  :: d_step { voted && term[1] == 1 -> term[1] = 2; round[2] = 1; called[2] = clock; wrote[2] = stored[1] }
  /* A robot that has been given up holds no lease. */
  :: assert(!fenced || !(LEASED(1) || LEASED(2) || LEASED(3) || LEASED(4)))
  od
}
