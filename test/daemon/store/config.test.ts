import { expect } from "vitest";
import { readEditorPort } from "../../../daemon/store/config.ts";
import { test } from "../../support/scratch.ts";

function warning(text: string) {
  return { warning: expect.stringContaining(text) };
}

test("no file asks for no port", ({ scratch }) => {
  expect(readEditorPort(scratch.paths)).toEqual({});
});

test.for<[string, object]>([
  ['{"webEditor": {"port": 65535}}', { port: 65535 }],
  ['\uFEFF{"webEditorPort": 1, /* the older key */}', { port: 1 }],
  ['{"subagents": {}}', {}],
  ['{"webEditor": {"port": 65536}}', warning("65536 is not a port")],
  ['{"webEditor": {"port": "41738"}}', warning('"41738" is not a port')],
  ['{"webEditor": 41738}', warning("webEditor: 41738 is not valid here")],
  ['{"webeditor": {"port": 41738}}', warning('Did you mean "webEditor"?')],
  ['{"webEditor": {"Port": 41738}}', warning('Did you mean "port"?')],
  ['{"webEditorPort": 1, "webEditorPort": 2}', { port: 2, ...warning("appears twice") }],
  ['{"webEditor": {', warning("config.json:1:16")],
])("%s gives %j", ([text, expected], { scratch }) => {
  scratch.write("project/.pi/forge/config.json", text);
  expect(readEditorPort(scratch.paths)).toEqual(expected);
});
