/** Actions' types, altered so that a client of rclnodejs is quicker. */
import type { Rcl } from "./rcl.js";

interface StatusList {
  readonly refObject: { status_list: { size: number } };
}

interface ActionType {
  new (): object;
  readonly impl: {
    readonly GoalStatusArray: { new (): StatusList; destroyRawROS(message: StatusList): void };
    readonly SendGoalService: { readonly Request: new () => { goal: Fields } };
    readonly GetResultService: { readonly Response: new () => object };
  };
}

type Fields = Record<string, unknown>;

/** The same class, with these static members in place of its own. */
const withStatics = <Type extends object>(type: Type, statics: object): Type =>
  Object.defineProperties(
    class extends (type as new () => object) {},
    Object.getOwnPropertyDescriptors(statics),
  ) as Type;

/**
 * An action's type for a client that learns how goals end from their results alone. rclnodejs would decode the
 * status of every goal that the server keeps, twice for each new one, making each hand-off slower than the last.
 */
export function deafToStatus(rcl: Rcl, type: string): object {
  const Action = rcl.require(type) as unknown as ActionType;
  class Unread extends Action.impl.GoalStatusArray {
    deserialize(): void {}
    static override destroyRawROS(message: StatusList): void {
      // The entries own no memory, so freeing the list need not visit them all.
      const list = message.refObject.status_list;
      list.size = Math.min(list.size, 1);
      super.destroyRawROS(message);
    }
  }
  return withStatics(Action, { impl: { ...Action.impl, GoalStatusArray: Unread } });
}

/**
 * Building even an empty message takes rclnodejs longer than DDS takes to carry it. With this type, those of a hand-off
 * are built ahead of it. A goal is then filled in place, so it may hold only numbers, flags, texts and messages of them.
 */
export function builtAhead(type: object): object {
  const { impl } = type as ActionType;
  const { GoalStatusArray, SendGoalService, GetResultService } = impl;
  const blankRequest = () => {
    const request = new SendGoalService.Request();
    const { goal } = request;
    return Object.defineProperty(request, "goal", { get: () => goal, set: (fields: Fields) => fill(goal, fields) });
  };
  return withStatics(type, {
    impl: {
      ...impl,
      GoalStatusArray: stocked(GoalStatusArray),
      SendGoalService: withStatics(SendGoalService, { Request: stocked(SendGoalService.Request, blankRequest) }),
      GetResultService: withStatics(GetResultService, { Response: stocked(GetResultService.Response) }),
    },
  });
}

/** A class whose instances come from a stock, which is made up once the work at hand is done. */
function stocked(Type: new () => object, build = () => new Type()): object {
  const stock: object[] = [];
  function Stocked() {
    setImmediate(() => stock.push(build()));
    return stock.pop() ?? build();
  }
  return Object.setPrototypeOf(Stocked, Type) as object;
}

function fill(message: Fields, fields: Fields): void {
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value === "object") fill(message[name] as Fields, value as Fields);
    else message[name] = value;
  }
}
