export function downloadJson(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** The last part of a path of either platform. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}
