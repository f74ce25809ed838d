import { api } from "./api.ts";

export const TOPICS = ["stacks", "sessions", "modules", "requests"] as const;
export type Topic = (typeof TOPICS)[number];
export type Change = Topic | "ready";

function readStream(onChange: (change: Change) => void, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      subscription.unsubscribe();
      resolve();
    };
    const subscription = api.changes.subscribe(undefined, {
      onData: ({ type }) => onChange(type),
      onConnectionStateChange: ({ error }) => error && end(),
      onError: end,
      onComplete: end,
    });
    signal.addEventListener("abort", end);
  });
}

/**
 * Reports the daemon's changes until the stream breaks. A browser allows six connections to a host, so only the tab
 * that holds the lock reads the stream, and tells the others. When it breaks, each tab in turn finds that out.
 */
export async function followChanges(onChange: (change: Change) => void, signal: AbortSignal): Promise<void> {
  const tabs = new BroadcastChannel("changes");
  tabs.onmessage = ({ data }: MessageEvent<Change>) => onChange(data);
  const relay = (change: Change): void => {
    onChange(change);
    tabs.postMessage(change);
  };
  try {
    await navigator.locks.request("changes", { signal }, () => readStream(relay, signal));
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    tabs.close();
  }
}
