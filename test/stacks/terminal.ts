/** A person at a terminal on the site's network, who uses ROS 2 without Muster. */
import { once } from "node:events";
import { join } from "node:path";
import type { Site } from "./site.js";

/** Each publisher and client is made ahead of its use, so that DDS has matched it by then. */
export async function openTerminal(site: Site) {
  const socket = await site.socket(0);
  site.test.onTestFinished(() => void socket.close());
  const script = site.start("python3", [join(import.meta.dirname, "terminal.py"), String(socket.address().port)]);
  const died = script.exited.then(() => Promise.reject(new Error(script.output)));
  const [, { port }] = await Promise.race([once(socket, "message"), died]);
  const send = (request: object) => socket.send(JSON.stringify(request), port, "127.0.0.1");
  const opener = (verb: string) => (name: string, type: string) => {
    send({ verb, name, type });
    return (fields: object) => send({ verb, name, type, fields });
  };
  return {
    publisher: opener("publish"),
    client: opener("call"),
    echo(name: string, type: string, hear: (message: any, atMs: number) => void): void {
      socket.on("message", (bytes) => {
        const heard = JSON.parse(bytes.toString());
        if (heard.name === name) hear(heard.message, heard.atMs);
      });
      send({ verb: "echo", name, type });
    },
  };
}
