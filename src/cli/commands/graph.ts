import { type Command, Option } from "commander";
import { MISSION_FILE } from "../../language/mission/file.js";
import { GRAPH_FORMATS, writeGraphs } from "../../runtime/graphs.js";
import { withWriting, withExamples, withWorld } from "../options.js";

export function define(command: Command): void {
  withExamples(withWorld(command), ["muster graph mission.yaml", "muster graph mission.yaml --format pnml --out nets"])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .option("--out <folder>", "where to write the files", "graphs")
    .addOption(
      new Option("--format <format>", "pnml writes only the Petri nets").choices(GRAPH_FORMATS).default("svg"),
    );
  withWriting(command).action(writeGraphs);
}
