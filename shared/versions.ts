export const MINIMUM_NODE = "22.19";
export const MINIMUM_PI = "1.6";

/** Negative if `a` is the older version. */
export function compareVersions(a: string, b: string): number {
  const parts = (version: string): number[] => [0, 1, 2].map((index) => parseInt(version.split(".")[index] ?? "0"));
  return (
    parts(a)
      .map((part, index) => part - (parts(b)[index] ?? 0))
      .find(Boolean) ?? 0
  );
}

export function isSupportedNode(version: string): boolean {
  return compareVersions(version, MINIMUM_NODE) >= 0;
}
