import { Subject } from "rxjs";
import type { Radio } from "../../src/agent/ports.js";
import type { AgentName } from "../../src/model/mission.js";
import { MAX_PACKET_BYTES } from "../../src/radio/station.js";

/** A stand-in for a network, which joins agents that run in real time in one process. It loses nothing. */
export class MemoryNetwork {
  private readonly inboxes = new Map<AgentName, Subject<Uint8Array>>();

  /** Takes the place of any earlier radio of the same name. */
  radio(self: AgentName): Radio {
    const inbox = new Subject<Uint8Array>();
    this.inboxes.set(self, inbox);
    const open = () => this.inboxes.get(self) === inbox;
    return {
      packets$: inbox.asObservable(),
      send: (to, bytes) => {
        if (!open() || bytes.length > MAX_PACKET_BYTES) return;
        for (const name of to) {
          // A copy, on a later turn: agents share nothing, and none runs inside another's call.
          const copy = Uint8Array.from(bytes);
          setImmediate(() => this.inboxes.get(name)?.next(copy));
        }
      },
      close: () => {
        if (open()) this.inboxes.delete(self);
        inbox.complete();
        return Promise.resolve();
      },
    };
  }
}
