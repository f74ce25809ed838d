import { Command, CommanderError } from "commander";
import { BUILD } from "../client/index.ts";
import { EXIT } from "./action.ts";
import { addDaemonCommands } from "./daemon-commands.ts";
import { addInspectCommands } from "./inspect-commands.ts";
import { addRunCommand } from "./run-command.ts";
import { addShowCommand } from "./show-command.ts";
import { addWriteCommands } from "./write-commands.ts";

const program = new Command("pi-forge")
  .description("Prompt stacks for the Pi coding agent. No Pi needs to be running.")
  .version(BUILD.version)
  .option("--cwd <folder>", "a folder in the project", ".")
  .option("--json", "print data as JSON")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("(--help shows the usage)")
  .addHelpText("after", "\nExit codes: 0 success, 1 a failed check or action, 2 wrong usage.")
  .exitOverride();

addInspectCommands(program);
addShowCommand(program);
addWriteCommands(program);
addRunCommand(program);
addDaemonCommands(program);

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode && EXIT.wrongUsage;
});
