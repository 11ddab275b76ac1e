import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { ddsRadio } from "../../src/ros/radio.js";
import { radioContract } from "../radio/contract.js";
import { noRos, soon } from "./support.js";

radioContract(
  "DDS",
  async (stations) => {
    const radios = [];
    for (const station of stations) radios.push(await ddsRadio(station));
    await soon(() => expect(radios.flatMap((radio) => radio.missing())).toEqual([]));
    // Each side of a topic finds the other by itself, and `missing` knows only the sender's.
    await sleep(300);
    return radios;
  },
  { skip: noRos },
);
