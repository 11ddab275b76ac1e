/**
 * The operator's channel: a radio of its own on the team's broker or domain, with one address for all robots and one
 * for all operators. It needs no list of members, so a stop reaches robots that are running any mission.
 */
import { type Observable, mergeMap, share } from "rxjs";
import type * as z from "zod";
import type { Radio } from "../agent/ports.js";
import { jsonIn, jsonOut } from "../radio/json.js";
import { otherKeyNotice } from "../radio/keyed.js";
import { openRadio } from "../radio/open.js";
import { Seal } from "../radio/seal.js";
import type { Connection } from "../radio/settings.js";
import type { Notice, Station } from "../radio/station.js";
import { type Answer, type Call, answer, call } from "./messages.js";

export interface Channel<Out, In> {
  send(message: Out): void;
  /** Only what the other side signed. Telling recordings apart is left to the listener. */
  readonly messages$: Observable<In>;
  /** Its radio's. */
  readonly outage?: string;
  close(): Promise<void>;
}

export interface Tuning {
  readonly team: string;
  readonly connection: Connection;
  readonly notice: Notice;
  /** Called only if there is no broker. */
  readonly dds: (station: Station) => Radio | Promise<Radio>;
}

export const operatorsChannel = (tuning: Tuning) => open<Call, Answer>(tuning, "operators", "robots", answer);
export const robotsChannel = (tuning: Tuning) => open<Answer, Call>(tuning, "robots", "operators", call);

async function open<Out, In>(tuning: Tuning, self: string, other: string, schema: z.ZodType<In>) {
  const { broker, key } = tuning.connection;
  const station = { team: `${tuning.team}_operations`, self, members: [self, other] };
  const radio = await openRadio({ broker }, station, tuning.notice, () => tuning.dds(station));
  const seal = key && new Seal(key, station);
  const stranger = otherKeyNotice(tuning.connection, tuning.notice);
  const read = (bytes: Uint8Array): In[] => {
    const envelope = seal ? seal.open(bytes) : { from: other, payload: bytes };
    if (!envelope) stranger();
    return envelope?.from === other ? jsonIn(schema, envelope.payload) : [];
  };
  const channel: Channel<Out, In> = {
    send(message) {
      const payload = jsonOut(message);
      radio.send(
        [other],
        seal ? seal.close({ kind: "data", from: self, incarnation: "000000000000", stampUs: 0, payload }) : payload,
      );
    },
    messages$: radio.packets$.pipe(mergeMap(read), share()),
    get outage() {
      return radio.outage;
    },
    close: () => radio.close(),
  };
  return channel;
}
