import { basename, dirname, join, relative, resolve } from "node:path";
import { bodyOf } from "../../../shared/block-file.ts";
import { AGENT_LIST, mayHoldAgents } from "../../../shared/agent-files.ts";
import { countLevel, type Diagnostic, summarizeDiagnostics } from "../../../shared/diagnostics.ts";
import { errorText, ForgeError } from "../../../shared/errors.ts";
import { ownValue } from "../../../shared/json.ts";
import { formatJson, rewriteJsonc } from "../../../shared/jsonc-edit.ts";
import { parseSelector, type Scope } from "../../../shared/selector.ts";
import type { StackFile } from "../../../shared/stack-schema.ts";
import { countOf, listOf, printable, shorten } from "../../../shared/text.ts";
import { OWNER } from "../../store/entries.ts";
import { decodeText, readBytes, realLocation } from "../../store/files.ts";
import { requireLoaded, type Resolution } from "../../store/resolve.ts";
import type { Conversion, ImportRequest } from "../conversion.ts";
import { identityOf, Importer, type ImportResult, type ImportStore } from "../importer.ts";
import { reportName } from "../sillytavern/draft.ts";
import { stackIdFor, UniqueIds } from "../sillytavern/ids.ts";
import { Report } from "../sillytavern/report.ts";
import { blockOf, type Body, stackOf, withBlock } from "./drafts.ts";
import { isProjectFile, withPlaces } from "./locate.ts";
import type { Agent, FileRule, Readings, Source } from "./read.ts";

type Written = NonNullable<ImportResult["stacks"]>[number];

/** The request's files, if they are other tools'. A SillyTavern preset may have the name of a list of agents. */
export async function agentSources(request: ImportRequest, conversion: Conversion): Promise<Source[] | undefined> {
  const { fileName, data, files } = request;
  if (!files && !mayHoldAgents(fileName)) return undefined;
  const isTavernFile = async (): Promise<unknown> => conversion.identifyUpload({ fileName, data });
  if (AGENT_LIST.test(fileName) && (await isTavernFile().catch(() => false))) return undefined;
  return files ?? [{ path: fileName, data }];
}

/** One import of other tools' files: a stack for each agent, and a block for each rule. A bad file fails alone. */
export class AgentImport {
  private readonly importer: Importer;
  private readonly report: Report;
  private readonly made: Written[] = [];
  private readonly diagnostics: Diagnostic[] = [];
  private readonly refusals: Error[] = [];
  private readonly ids = new UniqueIds();
  /** The stack that gets the rules. */
  private joined?: Written;
  private rules = 0;

  constructor(
    private readonly store: ImportStore,
    private readonly request: ImportRequest,
    private readonly check: (resolution: Resolution) => Promise<Diagnostic[]>,
  ) {
    this.importer = new Importer(store);
    this.report = new Report(request.fileName, "Import");
  }

  async run(sources: Source[], conversion: Conversion): Promise<ImportResult> {
    const { fileName, into, dryRun } = this.request;
    const isOneFile = sources.length === 1 && basename(sources[0]?.path ?? "") === fileName;
    const found = await conversion.readAgentFiles(withPlaces(this.store.paths.project, sources), isOneFile);
    this.refuseMisfits(found);
    for (const { path, reason } of found.failures) this.leaveOut(path, new ForgeError("BAD_REQUEST", reason));
    for (const path of found.others)
      this.report.add("converted", "Neither agents nor rules, so left alone.", this.shown(path));
    for (const agent of found.agents)
      await this.addAgent(agent).catch((error: Error) => this.leaveOut(agent.path, error));
    if (found.rules.length && into !== undefined) await this.addRules(found.rules, into);
    else
      for (const { path } of found.rules)
        this.report.add("manual", "Rules need a stack. Name it with `--into`.", this.shown(path));

    const [refusal] = this.refusals;
    const stacks = [...this.made, ...(this.joined ? [this.joined] : [])];
    if (!stacks.length && refusal && !(dryRun && found.rules.length)) throw refusal;
    const kind = found.agents.length ? "agents" : "rules";
    const { id = "", selector = "", file = "", reportFile } = stacks[0] ?? {};
    return {
      ...{ kind, id, selector, file, reportFile, written: !dryRun, orders: [], stacks },
      exists: (kind === "rules" ? stacks : this.made).some(({ exists }) => exists),
      counts: { agents: found.agents.length, rules: found.rules.length },
      report: this.report.markdown(),
      diagnostics: this.diagnostics,
      summary: this.summary(),
    };
  }

  private refuseMisfits({ agents, rules, failures }: Readings): void {
    const { fileName, id = "", into, card, set = {}, dryRun } = this.request;
    const misfits = {
      "holds no agent or rule files. Name a folder such as .claude or .cursor/rules":
        !agents.length && !rules.length && !failures.length,
      "holds rules. Name the stack to add them to with --into":
        !agents.length && rules.length && into === undefined && !dryRun,
      "holds no rules, so --into does not apply. Leave it out": agents.length && !rules.length && into !== undefined,
      "does not make exactly one stack, so --id can only name a scope, as in --id global:":
        agents.length !== 1 && !failures.length && parseSelector(id).id,
      "takes neither --card nor --set. Leave them out": card ?? Object.keys(set).length,
      "takes neither --extends nor --keep-tools. Leave them out": this.request.extends ?? this.request.keepTools,
    };
    const [problem] = Object.entries(misfits).find(([, holds]) => holds) ?? [];
    if (problem) throw new ForgeError("BAD_REQUEST", `${fileName} ${problem}.`);
  }

  private shown(path: string): string {
    const { project } = this.store.paths;
    return isProjectFile(project, path)
      ? relative(realLocation(project), realLocation(path)).replaceAll("\\", "/")
      : basename(path);
  }

  private leaveOut(path: string, error: Error): void {
    const message = `${this.shown(path)}: ${errorText(error)}`;
    this.refusals.push(new ForgeError(error instanceof ForgeError ? error.code : "BAD_REQUEST", message));
    this.report.add("manual", "Not imported.", message);
  }

  /** A source in the project is linked, so that teammates can go on editing it. */
  private bodyOf({ path, body, bodyFile }: Agent | FileRule, scope: Scope, stackFile: string, report: Report): Body {
    const source = bodyFile === undefined ? "" : resolve(dirname(path), bodyFile);
    const isOurs = isProjectFile(this.store.paths.project, path) && isProjectFile(this.store.paths.project, source);
    if (isOurs && scope === "project") {
      for (const each of new Set([report, this.report]))
        each.add(
          "converted",
          "Linked: edits of its text take effect, but not those of its settings.",
          this.shown(source),
        );
      return { file: relative(realLocation(dirname(stackFile)), realLocation(source)).replaceAll("\\", "/") };
    }
    if (bodyFile === undefined || bodyFile === basename(path)) return { content: body, template: false };
    if (isOurs) return { content: bodyOf(decodeText(readBytes(source))).body, template: false };
    throw new ForgeError("NOT_FOUND", `Its prompt is in ${bodyFile}, which is no file of this project. Move it here.`);
  }

  private noteAll({ notes, name, title, path }: Agent | FileRule, report: Report): void {
    for (const each of new Set([report, this.report])) {
      each.add("converted", `${title}.`, this.shown(path));
      for (const [section, sentence, subject = name] of notes)
        each.add(section, sentence, each === report || subject === name ? subject : `${name}: ${subject}`);
    }
  }

  private async addAgent(agent: Agent): Promise<void> {
    const { scope = "project", id: given } = parseSelector(this.request.id ?? "");
    const wanted = `${scope}:${given || this.ids.take(stackIdFor(agent.name, "agent"))}`;
    const target = this.importer.stackTarget(wanted, this.request);
    const { id, existing } = target;
    const file = existing?.version.file ?? join(this.store.writer.folder(scope), `${id}.json`);
    const report = new Report(this.shown(agent.path), "Import");
    const isBlank = !agent.body && (agent.bodyFile ?? basename(agent.path)) === basename(agent.path);
    const stack = {
      schemaVersion: 2,
      type: "pi-forge.prompt-stack",
      ...identityOf(target),
      import: { source: agent.title, file: this.shown(agent.path), report: reportName(id) },
      ...stackOf(agent, isBlank ? undefined : this.bodyOf(agent, scope, file, report)),
    };
    this.noteAll(agent, report);
    const written = { id, selector: wanted, file, exists: existing !== undefined };
    this.made.push(await this.save(written, formatJson(stack), report.markdown(), existing?.version.revision));
  }

  private async addRules(rules: FileRule[], into: string): Promise<void> {
    const entry = this.store.library.get(into, OWNER);
    const { scope, id, version } = entry;
    const whole = requireLoaded(entry.resolution).stack;
    const own = version.document?.value as StackFile;
    const ids = new UniqueIds(whole.items.map((item) => item.id));
    const report = new Report(this.request.fileName, "Import");
    let items = own.items ?? [];
    for (const rule of rules) {
      const origin = this.shown(rule.path);
      const former = whole.items.find(({ source }) => ownValue(source, "rule") === origin);
      if (former && !this.request.overwrite) {
        this.report.add("changed", "The stack has these already. `--overwrite` replaces them.", origin);
        continue;
      }
      const body = this.bodyOf(rule, scope, version.file, report);
      items = withBlock(items, blockOf(rule, former?.id ?? ids.take(stackIdFor(rule.name, "rule")), body, origin));
      this.noteAll(rule, report);
      this.rules++;
    }
    const text = rewriteJsonc(version.document?.text ?? "", {
      ...own,
      import: { ...own.import, report: reportName(id) },
      items,
    });
    const reports = [this.importer.report(entry), this.rules > 0 && report.markdown()].filter(Boolean).join("\n");
    const written = { id, selector: `${scope}:${id}`, file: version.file, exists: true };
    this.joined = await this.save(written, text, reports, version.revision);
  }

  private async save(stack: Written, text: string, report: string, revision?: string): Promise<Written> {
    const { library, writer } = this.store;
    const { scope = "project" } = parseSelector(stack.selector);
    const resolution = library.resolve({ id: stack.selector, text }, OWNER);
    requireLoaded(resolution);
    this.diagnostics.push(...(await this.check(resolution)));
    const reportFile = this.request.dryRun ? undefined : this.importer.reportFile(scope, reportName(stack.id));
    if (reportFile) {
      writer.save(stack.selector, text, revision);
      writer.writeFile(scope, reportFile, report);
    }
    return { ...stack, reportFile };
  }

  private summary(): string {
    const { fileName, dryRun, overwrite } = this.request;
    const { made, joined } = this;
    const parts = [
      made.length > 0 && `${countOf(made.length, "stack")} (${shorten(made.map(({ id }) => id).join(", "), 200)})`,
      joined !== undefined && `${countOf(this.rules, "rule")} into "${joined.id}"`,
    ].filter((part) => part !== false);
    const hasProblems = countLevel(this.diagnostics, "error") + countLevel(this.diagnostics, "warning") > 0;
    const [first, second] = [...made, joined];
    const lines = [
      `${dryRun ? "Dry run: would import" : "Imported"} ${fileName}: ${listOf(parts, "and") || "rules, into the stack that --into names"}.`,
      dryRun && !overwrite && made.some(({ exists }) => exists) && "Replacing a stack that exists needs --overwrite.",
      ...this.report.summary(),
      hasProblems && `Checks: ${summarizeDiagnostics(this.diagnostics)}.`,
      first?.reportFile && `Report: ${second ? dirname(first.reportFile) : first.reportFile}`,
      !dryRun && made[0] && `Nothing was activated. In Pi, /preset use ${made[0].id} starts a stack.`,
    ];
    return printable(lines.filter(Boolean).join("\n"));
  }
}
