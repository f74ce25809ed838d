/** What libraries need to know about the page's content security policy. Load this before any schema. */
import { config } from "zod";

// zod would try `new Function`, which the browser reports as a violation.
config({ jitless: true });

/** Style elements that are made at run time must carry this. */
export const styleNonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";
