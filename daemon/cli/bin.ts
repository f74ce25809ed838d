#!/usr/bin/env node
// An old Node cannot even parse the rest, so this file stays apart from it.
import { isSupportedNode, MINIMUM_NODE } from "../../shared/versions.ts";

if (isSupportedNode(process.versions.node)) {
  void import("./cli.ts");
} else {
  console.error(`pi-forge needs Node ${MINIMUM_NODE} or newer, and this is Node ${process.versions.node}.`);
  process.exitCode = 1;
}
