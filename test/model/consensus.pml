/*
 * Election, replication, commitment and changes of voters: rules Q1, E2, E3, E5, R1 to R3, C1 and V1 of docs/protocol.md.
 *
 * A message that has been sent can be received at any later time, any number of times, or never. So a step here is
 * enabled for as long as its message could still be on the way. A crash, a timeout and news of a higher term only
 * stop an agent from taking steps, which it may leave untaken anyway. Any voter may stand at any time.
 */
#ifndef AGENTS
#define AGENTS 3 /* at most 4 */
#endif
#ifndef TERMS
#define TERMS 3
#endif
#ifndef ENTRIES
#define ENTRIES 4 /* at most 6 */
#endif

/* A set of agents is a mask of bits. A configuration is the set of its voters, plus 16 times its tie-breaker. */
#define ALL ((1 << AGENTS) - 1)
#define HAS(set, agent) (((set) >> (agent)) & 1)
#define SIZE(set) (HAS(set, 0) + HAS(set, 1) + HAS(set, 2) + HAS(set, 3))
#ifdef ANY_HALF
#define TIE(set, config) 1
#else
#define TIE(set, config) HAS(set, (config) >> 4)
#endif
/* Q1 */
#define CARRIES(set, config) (2 * SIZE((set) & (config)) + TIE(set, config) > SIZE(config))
#define QUORUM(set, at) (CARRIES(set, log[at].voters) && (log[at].leaving == 0 || CARRIES(set, log[at].leaving)))
#define VOTES(agent, at) HAS(log[at].voters | log[at].leaving, agent)

/* An entry's term, and the voters from then on. In a joint configuration, `leaving` is the older of the two. */
typedef Entry { byte written; byte voters; byte leaving }
/* The ledger of each term's leader. Every copy is a prefix of one of these. */
Entry log[(TERMS + 1) * (ENTRIES + 1)];
#define AT(t, i) ((t) * (ENTRIES + 1) + (i))
byte first[TERMS + 1], last[TERMS + 1], committed[TERMS + 1];

/* What each agent has in its journal, and the term that it leads. */
byte term[4], storedTerm[4], storedIndex[4], leads[4];
#define COPY(agent) AT(storedTerm[agent], storedIndex[agent])

/* Messages sent: who has voted for each candidate in each term, and who has acknowledged each index of each term. */
byte votes[(TERMS + 1) * 4];
byte acks[(TERMS + 1) * (ENTRIES + 1)];

hidden byte j, k;

/* Messages that their receiver would now ignore are forgotten, which keeps the search small. */
inline enter(agent, t) {
  for (j : 1 .. t) { votes[j * 4 + agent] = 0 }
  for (j : 1 .. ENTRIES) { acks[AT(leads[agent], j)] = 0 }
  leads[agent] = 0;
  term[agent] = t
}

inline acknowledge(agent, t, index) {
  storedTerm[agent] = t;
  storedIndex[agent] = index;
  if
  :: leads[0] == t || leads[1] == t || leads[2] == t || leads[3] == t ->
     for (j : first[t] .. index) { acks[AT(t, j)] = acks[AT(t, j)] | (j > committed[t] -> 1 << agent : 0) }
  :: else
  fi
}

inline write(agent, t, newVoters, oldVoters) {
  log[AT(t, last[t] + 1)].voters = newVoters;
  log[AT(t, last[t] + 1)].leaving = oldVoters;
  last[t]++;
  log[AT(t, last[t])].written = t;
  acknowledge(agent, t, last[t])
}

/* What was committed in a term is in the ledger of every later term's leader. */
inline checkCompleteness() {
  for (j : 1 .. TERMS) {
    for (k : j + 1 .. TERMS) { assert(committed[j] == 0 || first[k] == 0 || log[AT(k, committed[j])].written == j) }
  }
  skip
}

/* There is a process for each agent in each term. */
#define ME ((_pid - 1) % AGENTS)
#define T ((_pid - 1) / AGENTS + 1)
#define LATEST AT(T, last[T])
#define LEADING (leads[ME] == T)
#define STANDS(agent) (T > 1 && T > term[agent] && VOTES(agent, COPY(agent)) && storedIndex[agent] < ENTRIES)

#ifdef STALE_CANDIDATE
#define COVERS(c) 1
#else
#define COVERS(c) (COPY(c) >= COPY(ME))
#endif
#ifdef SECOND_VOTE
#define UNVOTED(c) (T >= term[ME] && !LEADING && !HAS(votes[T * 4 + c], ME))
#else
#define UNVOTED(c) (T > term[ME])
#endif
/* E2, E3 */
#define VOTE(c) d_step { \
  c < AGENTS && c != ME && STANDS(c) && VOTES(ME, COPY(c)) && UNVOTED(c) && COVERS(c) -> \
  enter(ME, T); votes[T * 4 + c] = votes[T * 4 + c] | 1 << ME }

#ifdef OLD_LEADER
#define CURRENT 1
#else
#define CURRENT (T >= term[ME])
#endif
/* R1 to R3 */
#define STORE(i) d_step { \
  i <= last[T] && i >= first[T] && CURRENT && VOTES(ME, AT(T, i)) && (storedTerm[ME] != T || i > storedIndex[ME]) -> \
  if :: T > term[ME] -> enter(ME, T) :: else fi; acknowledge(ME, T, i) }

/* C1 */
#define COMMIT(i) d_step { \
  LEADING && i <= last[T] && i > committed[T] && QUORUM(acks[AT(T, i)], LATEST) -> \
  committed[T] = i; for (j : 1 .. i) { acks[AT(T, j)] = 0 }; checkCompleteness() }

/* V1. The leader may want any voters that include itself. */
#define COMMITTED AT(T, committed[T])
#define SETTLED (LEADING && last[T] < ENTRIES && committed[T] > 0 && \
  log[COMMITTED].voters == log[LATEST].voters && log[COMMITTED].leaving == log[LATEST].leaving)
#ifdef NO_JOINT
#define LEAVING 0
#else
#define LEAVING log[LATEST].voters
#endif
#define PROPOSE(set) d_step { \
  set <= ALL && HAS(set, ME) && SETTLED && log[LATEST].leaving == 0 && log[LATEST].voters != set + 16 * ME -> \
  write(ME, T, set + 16 * ME, LEAVING) }

proctype agent() {
end:
  do
  :: VOTE(0) :: VOTE(1) :: VOTE(2) :: VOTE(3)
  :: STORE(1) :: STORE(2) :: STORE(3) :: STORE(4) :: STORE(5) :: STORE(6)
  :: COMMIT(1) :: COMMIT(2) :: COMMIT(3) :: COMMIT(4) :: COMMIT(5) :: COMMIT(6)
  :: PROPOSE(1) :: PROPOSE(2) :: PROPOSE(3) :: PROPOSE(4) :: PROPOSE(5) :: PROPOSE(6) :: PROPOSE(7) :: PROPOSE(8)
  :: PROPOSE(9) :: PROPOSE(10) :: PROPOSE(11) :: PROPOSE(12) :: PROPOSE(13) :: PROPOSE(14) :: PROPOSE(15)
  :: d_step { SETTLED && log[LATEST].leaving != 0 -> write(ME, T, log[LATEST].voters, 0) }
  :: d_step { LEADING && last[T] < ENTRIES -> write(ME, T, log[LATEST].voters, log[LATEST].leaving) }
  :: d_step { /* E5 */
       STANDS(ME) && QUORUM(votes[T * 4 + ME] | 1 << ME, COPY(ME)) ->
       assert(first[T] == 0); /* A term has one leader. */
       enter(ME, T);
       leads[ME] = T;
       for (j : 0 .. storedIndex[ME]) {
         log[AT(T, j)].written = log[AT(storedTerm[ME], j)].written;
         log[AT(T, j)].voters = log[AT(storedTerm[ME], j)].voters;
         log[AT(T, j)].leaving = log[AT(storedTerm[ME], j)].leaving
       }
       last[T] = storedIndex[ME];
       first[T] = last[T] + 1;
       write(ME, T, log[LATEST].voters, log[LATEST].leaving);
       checkCompleteness()
     }
  od
}

/* Agent 0 leads the first term with no election, and everybody votes. */
init {
  byte started;
  atomic {
    d_step {
      for (j : 0 .. AGENTS - 1) { term[j] = 1 }
      log[AT(0, 0)].voters = ALL;
      log[AT(1, 0)].voters = ALL;
      leads[0] = 1;
      first[1] = 1;
      write(0, 1, ALL, 0);
      skip
    }
    for (started : 1 .. AGENTS * TERMS) { run agent() }
  }
}
