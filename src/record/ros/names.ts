/** How Muster spells names and times in ROS 2, on a live graph and in a bag alike. */

export interface Stamp {
  readonly sec: number;
  readonly nanosec: number;
}

export const msOf = ({ sec, nanosec }: Stamp): number => sec * 1e3 + nanosec / 1e6;
export const stampOf = (ms: number): Stamp => ({ sec: Math.floor(ms / 1e3), nanosec: Math.floor((ms % 1e3) * 1e6) });

/** A bag's times are whole microseconds since 1970, which a number holds exactly. */
export const usOf = ({ sec, nanosec }: Stamp): number => sec * 1e6 + Math.round(nanosec / 1e3);
export const stampAt = (us: number): Stamp => ({ sec: Math.floor(us / 1e6), nanosec: (us % 1e6) * 1e3 });

/** Spells any name as a part of a ROS name, which must be ASCII and begin with a letter. No two are spelt alike. */
export function token(name: string): string {
  const escape = (character: string) => `X${character.codePointAt(0)?.toString(16)}X`;
  return name.replace(/^[^A-Za-z]|[^A-WYZa-z0-9_]|(?<=_)_/gu, escape);
}

export const teamNamespace = (team: string): string => `/muster/${token(team)}`;

/** The same thing of a vehicle's, as named from outside its namespace. */
export function within<Named extends { name: string }>(namespace: string, named: Named): Named {
  return named.name.startsWith("/") ? named : { ...named, name: `${namespace.replace(/\/$/, "")}/${named.name}` };
}
