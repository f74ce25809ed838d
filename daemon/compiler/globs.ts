import picomatch from "picomatch";

/** As in a .gitignore, a glob with no folder in it matches at any depth, and a closing slash takes all below. */
function fromRoot(glob: string): string {
  const rooted = glob.slice(0, -1).includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
  // Brackets with no choice in them are a folder's name, as in app/(auth).
  const literal = rooted.replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, "\\($1\\)");
  return literal.replace(/\/$/, "/**").normalize();
}

/** Whether any of these paths, relative to the project, matches. A glob that starts with ! excludes. */
export function matchesAny(globs: string[], paths: string[]): boolean {
  const included = globs.filter((glob) => !glob.startsWith("!")).map(fromRoot);
  const ignore = globs.filter((glob) => /^!./.test(glob)).map((glob) => fromRoot(glob.slice(1)));
  const matches = picomatch(included.filter(Boolean), { dot: true, ignore, windows: false });
  return paths.some((path) => matches(path.normalize()));
}
